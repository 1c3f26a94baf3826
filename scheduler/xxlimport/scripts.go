package xxlimport

import (
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

// Room for earlier scripts, as JSON or YAML. It keeps each job, and their file, within what one apply takes.
const (
	pastBytesPerJob = 1 << 20
	pastBytes       = job.MaxRequestBytes * 3 / 4
)

// addHistory gives script jobs their earlier versions. It goes back one version of each job at a
// time, so that when room runs out it is the oldest that are left out.
func addHistory(nodes []*node, scripts []Script) {
	type history struct {
		*node
		left       []Script
		room, lost int
	}
	byJob := map[int][]Script{}
	for _, script := range scripts {
		byJob[script.Job] = append(byJob[script.Job], script)
	}
	room := pastBytes
	var histories []*history
	for _, n := range nodes {
		if n.spec == nil || n.spec.Script == nil {
			continue
		}
		left := byJob[n.row.ID]
		if last := len(left) - 1; last >= 0 && left[last].Source == n.row.GlueSource {
			left = left[:last]
		}
		n.spec.Initial.Note, room = saved(n.row.GlueSavedAt, n.row.GlueRemark), room-weight(n.row.GlueSource)
		histories = append(histories, &history{node: n, left: left, room: pastBytesPerJob - weight(n.row.GlueSource)})
	}
	for back := range job.MaxPastScripts {
		for _, h := range histories {
			if back >= len(h.left) {
				continue
			}
			script := h.left[len(h.left)-1-back]
			size := weight(script.Source)
			if size > min(room, h.room) || h.spec.WithSource(script.Source).Validate() != nil {
				h.lost++
				continue
			}
			room, h.room = room-size, h.room-size
			h.spec.Initial.Scripts = append(h.spec.Initial.Scripts, job.PastScript{Note: saved(script.SavedAt, script.Remark), Source: script.Source})
		}
	}
	for _, h := range histories {
		slices.Reverse(h.spec.Initial.Scripts)
		if lost := h.lost + max(len(h.left)-job.MaxPastScripts, 0); lost > 0 {
			h.line.change("%d earlier versions of its script are left out: they are empty, or past what one apply can carry", lost)
		}
	}
}

// weight is at least a script's size as JSON, and about that as indented YAML with its note.
func weight(source string) int { return len(Params(source)) + 8*strings.Count(source, "\n") + 200 }

func saved(at, remark string) string {
	return job.Cut(strings.Trim(oneLine(at)+": "+oneLine(remark), ": "), job.MaxTextBytes)
}
