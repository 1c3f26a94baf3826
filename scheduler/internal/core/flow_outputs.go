package core

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func countItems(list json.RawMessage) (int, error) {
	var items []json.RawMessage
	if list == nil || subjects.Unmarshal(list, &items) != nil {
		return 0, errNoList
	}
	if len(items) > job.MaxShards {
		return 0, fmt.Errorf("has %d items, and the limit is %d", len(items), job.MaxShards)
	}
	return len(items), nil
}

var errNoList = errors.New("is not a list of at most 64 KiB")

// item is the part of the parent's list that a shard of a fan-out works on.
func (r *run) item(index int) json.RawMessage {
	if r.items == nil {
		r.items = new([]json.RawMessage)
		_ = subjects.Unmarshal(r.particular().Input, r.items) // countItems has read it
	}
	return (*r.items)[index]
}

// outputOf is the output of a run's one shard, or an array of its shards' outputs if any has one
// and that is within the limit.
func outputOf(run *job.Run) json.RawMessage {
	outputs, none := shardOutputs(run)
	switch {
	case none || outputs == nil:
		return nil
	case run.Shards == 0 && !run.FanOut:
		return outputs[0]
	default:
		return arrayOf(outputs)
	}
}

// legacyOf is what a run that repeats some shards of this one inherits, or nil if that is too large.
func legacyOf(run *job.Run) json.RawMessage {
	switch outputs, none := shardOutputs(run); {
	case outputs == nil:
		return nil
	case none:
		return json.RawMessage("[]")
	default:
		return arrayOf(outputs)
	}
}

// shardOutputs is nil for a run that repeated some shards and could not inherit the others' outputs.
func shardOutputs(run *job.Run) (outputs [][]byte, none bool) {
	var inherited []json.RawMessage
	if run.Only != nil && (run.Inherited == nil || subjects.Unmarshal(run.Inherited, &inherited) != nil) {
		return nil, false
	}
	outputs, none = make([][]byte, max(run.Shards, 1)), len(inherited) == 0
	for shard, output := range inherited {
		outputs[shard] = output
	}
	for _, attempt := range run.Attempts {
		outputs[attempt.Shard], none = attempt.Output, none && attempt.Output == nil
	}
	return outputs, none
}

func arrayOf(outputs [][]byte) json.RawMessage {
	size := 1
	for i := range outputs {
		if outputs[i] == nil {
			outputs[i] = noParams
		}
		size += len(outputs[i]) + 1
	}
	if size > job.MaxOutputBytes {
		return nil
	}
	return slices.Concat([]byte("["), bytes.Join(outputs, []byte(",")), []byte("]"))
}
