package core_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestTriggersShareTheLastEntryAsFarAsTheyFit(t *testing.T) {
	for _, c := range []struct{ entryKiB, triggers, triggerKiB, messages int }{
		{0, 0, 0, 2}, {0, 1, 0, 2}, {0, 1000, 0, 2}, {0, 5, 400, 4}, {900, 2, 400, 3}, {0, 2, 990, 3},
	} {
		first := &subjects.Entry{Header: subjects.Current, Epoch: 7, More: true}
		last := &subjects.Entry{Header: subjects.Current, Epoch: 7, Records: []subjects.Record{{App: &job.AppSpec{Title: strings.Repeat("e", c.entryKiB<<10)}}}}
		out := core.Output{Entries: []*subjects.Entry{first, last}}
		for i := range c.triggers {
			out.Triggers = append(out.Triggers, &subjects.Trigger{Header: subjects.Current, Worker: strconv.Itoa(i), Name: strings.Repeat("t", c.triggerKiB<<10)})
		}
		encoded, err := out.Encode()
		require.NoError(t, err)
		require.Len(t, encoded.Journal, c.messages, c)

		var whole subjects.Entry
		for i, data := range encoded.Journal {
			require.LessOrEqual(t, len(data), subjects.MaxMessageBytes)
			var entry subjects.Entry
			require.NoError(t, subjects.Decode(data, &entry))
			require.Equal(t, []any{int64(7), i == 0}, []any{entry.Epoch, entry.More})
			require.False(t, entry.More && entry.Triggers != nil)
			whole.Records, whole.Triggers = append(whole.Records, entry.Records...), append(whole.Triggers, entry.Triggers...)
		}
		require.Equal(t, last.Records, whole.Records)
		require.Equal(t, out.Triggers, whole.Triggers)
		for i, data := range encoded.Triggers {
			var sent subjects.Trigger
			require.NoError(t, subjects.Decode(data, &sent))
			require.Equal(t, out.Triggers[i], &sent)
		}
	}
}
