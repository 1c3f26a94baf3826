package embedded

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/jetjob/jetjob/scheduler/internal/datadir"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

// ObserverFile is the read-only credential's name in the data folder. It is a context of the nats CLI.
const ObserverFile = "nats-observer.json"

const (
	observedSubjects = "jetjob.>"
	// observerInbox is where the scheduler's account delivers to observers. Nothing else listens there.
	observerInbox = "_INBOX_observer"
)

// observable lists the streams whose messages an observer may read. A new one is hidden until it is named here.
var observable = []string{
	subjects.JournalStream, subjects.CheckpointStream, subjects.ResultStream, subjects.HistoryStream, subjects.LogStream,
	streams.OfBucket(subjects.WorkerBucket), streams.OfBucket(subjects.JobBucket), streams.OfBucket(subjects.LeaseBucket),
}

// audible lists what an observer may hear live. The rest of observedSubjects is hidden, as is a new subject.
func audible() []string {
	const every = subjects.Any
	return []string{
		subjects.AllJournal, subjects.AllCheckpoints, subjects.AllHistory, subjects.Notices,
		subjects.Triggers(every, every), subjects.Claims(every, every), subjects.Results(every, every), subjects.Logs(every, every),
	}
}

// observerReads are the JetStream requests that change nothing, and so go straight to the server.
func observerReads() []string {
	reads := []string{
		"$JS.API.INFO", "$JS.API.STREAM.NAMES", "$JS.API.STREAM.LIST",
		"$JS.API.CONSUMER.NAMES.*", "$JS.API.CONSUMER.LIST.*",
	}
	for _, stream := range observable {
		reads = append(reads, "$JS.API.STREAM.INFO."+stream, "$JS.API.STREAM.MSG.GET."+stream, "$JS.API.CONSUMER.INFO."+stream+".*")
	}
	return reads
}

func observerPermissions() *server.Permissions {
	return &server.Permissions{
		// The desk answers the requests that are not imported. Acks, which viewers send, go nowhere.
		Publish:   &server.SubjectPermission{Allow: []string{"$JS.API.>", "$JS.ACK.>"}},
		Subscribe: &server.SubjectPermission{Allow: []string{observedSubjects, observerInbox + ".>"}},
	}
}

type cliContext struct {
	Description string `json:"description"`
	URL         string `json:"url"`
	Token       string `json:"token"`
	InboxPrefix string `json:"inbox_prefix"`
	CA          string `json:"ca,omitempty"`
}

// observerToken is that of the last start, so that copies of the file stay good, or else a new one.
func observerToken(dir string) string {
	var last cliContext
	content, err := os.ReadFile(filepath.Join(dir, ObserverFile))
	if err != nil || json.Unmarshal(content, &last) != nil || last.Token == "" {
		return "jjo_" + rand.Text()
	}
	return last.Token
}

func writeObserverFile(dir, url, token, caFile string) error {
	content, err := json.MarshalIndent(cliContext{Description: "jetjob, read-only", URL: url, Token: token, InboxPrefix: observerInbox, CA: caFile}, "", "  ")
	if err == nil {
		err = datadir.Write(filepath.Join(dir, ObserverFile), append(content, '\n'))
	}
	if err != nil {
		return fmt.Errorf("write the observer's credential: %w", err)
	}
	return nil
}
