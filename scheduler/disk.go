package scheduler

import (
	"context"
	"net"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/diskguard"
)

// outlastFullDisk calls run, and calls it again whenever the embedded NATS has met a full disk and
// there is room again. Starting everything anew forgets whatever was in memory but not on disk.
// On an existing NATS there is no guard.
func outlastFullDisk(ctx context.Context, config Config, run func(Config, *diskguard.Guard) error) error {
	if config.NATSURL != "" {
		return run(config, nil)
	}
	onReady := config.OnReady
	config.OnReady = func(ready Ready) {
		config.HTTP, config.NATSListen = withPortOf(config.HTTP, ready.URL), withPortOf(config.NATSListen, ready.NATSURL)
		if config.OnReady = nil; onReady != nil {
			onReady(ready)
		}
	}
	for {
		guard, err := diskguard.New(diskguard.Config{Dir: config.Data, Reserve: config.DiskReserve, Log: config.Log})
		if err != nil {
			return err
		}
		if guard.AwaitRoom(ctx) != nil {
			return nil //nolint:nilerr // told to stop
		}
		guarded := config
		guarded.Log = guard.Listen(config.Log)
		if err = run(guarded, guard); !diskguard.Explains(err) {
			return err
		}
		config.Log.Warn("opening the store again after a full disk", zap.Error(err))
		select { // in case the start itself keeps failing
		case <-time.After(200 * time.Millisecond):
		case <-ctx.Done():
			return nil
		}
	}
}

// withPortOf replaces port 0 with the port that was chosen for it.
func withPortOf(address, url string) string {
	if host, port, _ := net.SplitHostPort(address); port == "0" {
		return net.JoinHostPort(host, url[strings.LastIndexByte(url, ':')+1:])
	}
	return address
}
