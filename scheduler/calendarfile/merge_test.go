package calendarfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/calendarfile"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestMerge(t *testing.T) {
	const old, added = "2027-05-03", "2028-05-06"
	days, err := read(added)
	require.NoError(t, err)
	for name, c := range map[string]struct {
		how              calendarfile.Import
		from, until      string
		exclude, working []string
	}{
		"extends":           {from: "2027-12-31", until: "2028-12-31", exclude: []string{old, added}},
		"never shortens":    {from: "2030-12-31", until: "2030-12-31", exclude: []string{old, added}},
		"stays endless":     {exclude: []string{old, added}},
		"replaces":          {how: calendarfile.Import{Replace: true}, from: "2030-12-31", until: "2028-12-31", exclude: []string{added}},
		"adds make-up days": {how: calendarfile.Import{Working: true}, from: "2027-12-31", until: "2027-12-31", exclude: []string{old}, working: []string{added}},
	} {
		current := &job.Calendar{Name: "c", Until: c.from, Exclude: []string{old}}
		merged, taken := c.how.Merge(current, days)
		assert.Equal(t, c.until, merged.Until, name)
		assert.ElementsMatch(t, c.exclude, merged.Exclude, name)
		assert.ElementsMatch(t, c.working, merged.Working, name)
		assert.Len(t, taken.Working, len(c.working), name)
		assert.Equal(t, []string{old}, current.Exclude, name)
	}
}
