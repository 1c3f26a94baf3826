package history

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
)

func TestReplayGivesEachRunAfterABookmarkOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(Config{})
	w.create(1, n)
	var marks []subjects.Bookmark
	// The first three messages of the journal share a frame, and so may the others.
	for i := range 6 {
		if i == 3 {
			n.lead().settle()
		}
		w.succeed(2, 1, n)
		marks = append(marks, subjects.Bookmark{Position: uint64(len(w.journal)), Run: int64(len(w.runs))})
	}
	for _, mark := range marks {
		next := mark.Run + 1
		require.NoError(t, n.Replay(t.Context(), mark, uint64(len(w.journal)), func(facts *subjects.Facts) bool {
			for _, run := range facts.Ended {
				require.Equal(t, next, run.ID)
				next++
			}
			return true
		}))
		require.EqualValues(t, len(w.runs)+1, next)
	}
}
