package streams

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
)

// Replicate copies the streams of a single server, which nobody may be writing to, into a cluster,
// with their sequences and times. It replaces any that the cluster has. Their followers may still be fetching when it returns.
// Heartbeats, the lease and the copy of the jobs are left out, because they are made anew.
func Replicate(ctx context.Context, from, to jetstream.JetStream, replicas int) error {
	for _, name := range Names() {
		if slices.Contains([]string{OfBucket(subjects.WorkerBucket), OfBucket(subjects.LeaseBucket), OfBucket(subjects.JobBucket)}, name) {
			continue
		}
		old, err := from.Stream(ctx, name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			continue
		} else if err != nil {
			return err
		}
		if err := checkFormat(&old.CachedInfo().Config); err != nil {
			return err
		}
		_, err = backoff.Retry(ctx, func() (struct{}, error) {
			err := replace(ctx, from.Conn(), to, old.CachedInfo(), replicas)
			if !Passing(err) {
				err = backoff.Permanent(err)
			}
			return struct{}{}, err
		}, backoff.WithMaxElapsedTime(time.Minute))
		if err == nil {
			err = checkEnd(ctx, to, old.CachedInfo())
		}
		if err != nil {
			return fmt.Errorf("stream %s: %w%s", name, err, mend(err))
		}
	}
	return nil
}

func replace(ctx context.Context, from *nats.Conn, to jetstream.JetStream, old *jetstream.StreamInfo, replicas int) error {
	config := old.Config
	_, err := insist(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, to.DeleteStream(ctx, config.Name) })
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	config.Replicas, config.PersistMode = replicas, jetstream.DefaultPersistMode
	upload, err := StartUpload(ctx, to.Conn(), config, Outline{old.State.FirstSeq, old.State.LastSeq, old.State.Bytes})
	if err != nil {
		return err
	}
	if err := download(ctx, from, config.Name, upload); err != nil {
		upload.Abort()
		return err
	}
	return upload.Finish()
}

// download writes a snapshot of a stream.
func download(ctx context.Context, conn *nats.Conn, name string, to io.Writer) error {
	chunks, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return err
	}
	defer chunks.Unsubscribe() //nolint:errcheck // it fails only if the connection is closed
	request, err := json.Marshal(server.JSApiStreamSnapshotRequest{DeliverSubject: chunks.Subject, NoConsumers: true, ChunkSize: ChunkBytes})
	if err != nil {
		return err
	}
	if _, err := Ask(ctx, conn, fmt.Sprintf(server.JSApiStreamSnapshotT, name), request, patience); err != nil {
		return err
	}
	for {
		chunk, err := chunks.NextMsg(patience)
		if err != nil {
			return err
		}
		if len(chunk.Data) == 0 { // the end, which has a description only if it came too soon
			if why := chunk.Header.Get("Description"); why != "" {
				return fmt.Errorf("NATS broke off the snapshot: %s", why)
			}
			return nil
		}
		if _, err := to.Write(chunk.Data); err != nil {
			return err
		}
		_ = chunk.Respond(nil) // only some ask for it
	}
}

func checkEnd(ctx context.Context, js jetstream.JetStream, old *jetstream.StreamInfo) error {
	stream, err := LookUp(ctx, js, old.Config.Name)
	if err == nil && stream.CachedInfo().State.LastSeq != old.State.LastSeq {
		err = fmt.Errorf("the copy ends at message %d, not %d", stream.CachedInfo().State.LastSeq, old.State.LastSeq)
	}
	return err
}
