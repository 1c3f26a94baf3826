package schedule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/schedule"
)

func FuzzParseCron(f *testing.F) {
	for _, seed := range []string{"0 0 2 * * ?", "*/5 1-3,7 * JAN-MAR MON", "0 0 0 LW * ? 2030-2040/3", "0 15 10 ? * 6#3", "0 0 0 L-3 2 ?", "@every 90s", "@daily"} {
		f.Add(seed, uint32(0))
	}
	f.Fuzz(func(t *testing.T, expression string, seconds uint32) {
		after := time.Unix(1_700_000_000+int64(seconds), 0)
		s, err := schedule.ParseCron(expression, "America/New_York", after)
		if err != nil {
			return
		}
		require.NotEmpty(t, s.Describe())
		next := s.Next(after)
		require.True(t, next.IsZero() || next.After(after), "%s is not after %s", next, after)
	})
}
