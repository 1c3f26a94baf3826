package worker

import (
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// scripts holds those that were used last, by hash. It changes only when a trigger closes a claim,
// so it keeps what the open claim lists.
type scripts struct {
	recent *simplelru.LRU[string, job.Script]
}

func newScripts() scripts {
	recent, _ := simplelru.NewLRU[string, job.Script](subjects.MaxClaimScripts, nil) // fails only for a size below 1
	return scripts{recent}
}

func (s scripts) hashes() []string { return s.recent.Keys() }

// resolve gives each script of a trigger its source, if that is known.
func (s scripts) resolve(trigger []subjects.Work) {
	var used map[string]job.Script // kept apart until the end, lest one evict another that is still needed
	for _, work := range trigger {
		action := work.Action
		if action == nil || action.ScriptHash == "" {
			continue
		}
		script, ok := used[action.ScriptHash]
		if !lacksSource(action) {
			script = *action.Script
		} else if !ok {
			if script, ok = s.recent.Get(action.ScriptHash); !ok {
				continue
			}
		}
		if used == nil {
			used = make(map[string]job.Script)
		}
		used[action.ScriptHash] = script
		if action.Script != nil && action.Script.Lang != "" {
			script.Lang = action.Script.Lang
		}
		action.Script = &script
	}
	for hash, script := range used {
		s.recent.Add(hash, script)
	}
}

func lacksSource(action *subjects.Action) bool {
	return action != nil && action.ScriptHash != "" && (action.Script == nil || action.Script.Source == "")
}
