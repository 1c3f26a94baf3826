package embedded

import (
	"io/fs"
	"os"
	"slices"
	"time"
)

const (
	// consumerDrafts matches the files that NATS writes a consumer's state to, before it renames them.
	consumerDrafts = "*/streams/*/obs/*/o.dat.tmp"
	settleTimeout  = 10 * time.Second
	// stampSlack allows for file times, which come from a coarser clock than ours.
	stampSlack = 20 * time.Millisecond
)

// awaitConsumerStates outlasts the writes that a stopped NATS has left under way: it waits for
// them only 100 ms, which a busy disk can pass. Drafts from before since were left by a crash.
func awaitConsumerStates(store string, since time.Time) {
	if store == "" {
		return
	}
	files := os.DirFS(store)
	underWay := func(name string) bool {
		info, err := fs.Stat(files, name)
		return err == nil && info.ModTime().After(since.Add(-stampSlack))
	}
	for began := time.Now(); time.Since(began) < settleTimeout; time.Sleep(5 * time.Millisecond) {
		if drafts, _ := fs.Glob(files, consumerDrafts); !slices.ContainsFunc(drafts, underWay) {
			return
		}
	}
}
