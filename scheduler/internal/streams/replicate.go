package streams

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
)

// copyTimeout bounds one step of a copy. The last, in which the server checks all that it has received, is the longest.
const copyTimeout = 10 * time.Minute

// Replicate copies the streams of a single server, which nobody may be writing to, into a cluster,
// with their sequences and times. It replaces any that the cluster has, and returns once every replica is current.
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
		if err := adapt(&jetstream.StreamConfig{}, &old.CachedInfo().Config, 0, 0); err != nil {
			return err
		}
		_, err = backoff.Retry(ctx, func() (struct{}, error) {
			err := replace(ctx, from, to, name, replicas)
			if !Passing(err) {
				err = backoff.Permanent(err)
			}
			return struct{}{}, err
		}, backoff.WithMaxElapsedTime(time.Minute))
		if err == nil {
			err = awaitReplicas(ctx, to, old.CachedInfo(), replicas)
		}
		if err != nil {
			return fmt.Errorf("stream %s: %w%s", name, err, mend(err))
		}
	}
	return nil
}

func replace(ctx context.Context, from, to jetstream.JetStream, name string, replicas int) error {
	_, err := insist(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, to.DeleteStream(ctx, name) })
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	chunks, err := from.Conn().SubscribeSync(from.Conn().NewInbox())
	if err != nil {
		return err
	}
	defer chunks.Unsubscribe() //nolint:errcheck // it fails only if the connection is closed

	var snapshot server.JSApiStreamSnapshotResponse
	request := server.JSApiStreamSnapshotRequest{DeliverSubject: chunks.Subject, NoConsumers: true}
	if err := call(ctx, from.Conn(), fmt.Sprintf(server.JSApiStreamSnapshotT, name), request, &snapshot); err != nil {
		return err
	}
	snapshot.Config.Replicas, snapshot.Config.PersistMode = replicas, server.DefaultPersistMode
	var restore server.JSApiStreamRestoreResponse
	if err := call(ctx, to.Conn(), fmt.Sprintf(server.JSApiStreamRestoreT, name), server.JSApiStreamRestoreRequest{Config: *snapshot.Config, State: *snapshot.State}, &restore); err != nil {
		return err
	}
	for {
		chunk, err := chunks.NextMsg(patience)
		if err != nil {
			return err
		}
		// The empty chunk at the end is answered once the stream is there.
		if _, err := exchange(ctx, to.Conn(), restore.DeliverSubject, chunk.Data, copyTimeout); err != nil || len(chunk.Data) == 0 {
			return err
		}
		_ = chunk.Respond(nil) // only some ask for it
	}
}

func call[Request, Response any](ctx context.Context, conn *nats.Conn, subject string, request Request, response *Response) error {
	data, err := json.Marshal(request)
	if err == nil {
		data, err = exchange(ctx, conn, subject, data, hedgeFor)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(data, response)
}

// exchange turns a refusal of the server's into an error.
func exchange(ctx context.Context, conn *nats.Conn, subject string, data []byte, timeout time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	msg, err := conn.RequestWithContext(ctx, subject, data)
	if err != nil || len(msg.Data) == 0 {
		return nil, err
	}
	var answer struct {
		Error *jetstream.APIError `json:"error"`
	}
	switch err := json.Unmarshal(msg.Data, &answer); {
	case err != nil:
		return nil, fmt.Errorf("NATS answers %.200q", msg.Data)
	case answer.Error != nil:
		return nil, answer.Error
	}
	return msg.Data, nil
}

func awaitReplicas(ctx context.Context, js jetstream.JetStream, old *jetstream.StreamInfo, replicas int) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		stream, err := LookUp(ctx, js, old.Config.Name)
		if err != nil {
			return struct{}{}, err
		}
		switch info := stream.CachedInfo(); {
		case info.State.LastSeq != old.State.LastSeq:
			err = backoff.Permanent(fmt.Errorf("the copy ends at message %d, not %d", info.State.LastSeq, old.State.LastSeq))
		case len(info.Cluster.Replicas) < replicas-1 || slices.ContainsFunc(info.Cluster.Replicas, func(p *jetstream.PeerInfo) bool { return !p.Current }):
			err = errors.New("its replicas are behind")
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(100*time.Millisecond)), backoff.WithMaxElapsedTime(copyTimeout))
	return err
}
