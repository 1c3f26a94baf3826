package diskguard

import (
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
)

func TestTheGuardSleepsLongerTheMoreRoomThereIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, err := New(Config{Dir: t.TempDir(), Reserve: 1 << 20, Log: zap.NewNop()})
		require.NoError(t, err)
		slept := func(free int64) time.Duration {
			began := time.Now()
			g.free.Store(free)
			g.pause(t.Context())
			return time.Since(began)
		}
		assert.Equal(t, shortestPause, slept(0))
		assert.Equal(t, 3*time.Second, slept(g.shedLogsBelow()+3<<30))
		assert.Equal(t, longestPause, slept(1<<62))

		time.AfterFunc(time.Second, func() {
			for range 3 {
				g.Listen(zap.NewNop()).Error("write 1.blk: " + syscall.ENOSPC.Error())
			}
		})
		assert.Equal(t, time.Second, slept(1<<62), "a failed write wakes it")
		assert.Equal(t, shortestPause, slept(1<<62))
	})
}
