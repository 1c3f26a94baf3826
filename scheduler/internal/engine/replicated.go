package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

const (
	// resendAfter doubles with each try, so that a slow store gets its time.
	resendAfter = 250 * time.Millisecond
	resendPause = 20 * time.Millisecond
)

var errRival = errors.New("another leader has written to it")

// storeThroughElections sends a message until it is stored. When the journal's replicas change their
// leader, a write is refused or vanishes, which need not end the term. The fence lets only one copy in.
func (e *Engine) storeThroughElections(ctx context.Context, msg *nats.Msg) (*jetstream.PubAck, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	for wait := resendAfter; ; {
		try, cancel := context.WithTimeout(ctx, wait)
		ack, err := e.store(try, msg)
		cancel()
		switch _, refused := errors.AsType[*jetstream.APIError](err); {
		case err == nil:
			return ack, nil
		case errors.Is(err, context.DeadlineExceeded):
			wait *= 2
		case refused:
			if ack, err := e.findStored(ctx, msg); ack != nil || err != nil {
				return ack, err
			}
		}
		if !pause(ctx, resendPause) {
			return nil, err
		}
	}
}

// findStored tells whether a refused message has its place already, from an earlier try. A rival's
// would differ, as it names its epoch. It returns nothing while the place seems free.
func (e *Engine) findStored(ctx context.Context, msg *nats.Msg) (*jetstream.PubAck, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*resendAfter)
	defer cancel()
	place, _ := strconv.ParseUint(msg.Header.Get(positionHeader), 10, 64)
	switch found, err := e.journal.api.GetMsg(ctx, place); {
	case err != nil:
		return nil, nil // the replica that answered may be behind
	case !fenced(found) || found.Subject != msg.Subject || !bytes.Equal(found.Data, msg.Data):
		return nil, errRival
	default:
		return &jetstream.PubAck{Sequence: place}, nil
	}
}

// Replicas describes the copies of the journal. It is empty if there is only one, or if no server answers within a second.
func (e *Engine) Replicas(ctx context.Context) (replicas []api.Replica) {
	if e.replicas() <= 1 {
		return nil
	}
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	journal, err := e.config.JS.Stream(brief, e.journal.name)
	if err != nil || journal.CachedInfo().Cluster == nil {
		return nil
	}
	cluster := journal.CachedInfo().Cluster
	if cluster.Leader != "" {
		replicas = append(replicas, api.Replica{Server: cluster.Leader, State: "leader"})
	}
	var led time.Duration
	if cluster.LeaderSince != nil {
		led = journal.CachedInfo().TimeStamp.Sub(*cluster.LeaderSince)
	}
	for _, peer := range cluster.Replicas {
		replica := api.Replica{Server: peer.Name, State: "current"}
		switch {
		case peer.Offline, cluster.Leader != "" && streams.Silent(peer.Active, led):
			replica.State = "offline"
		case cluster.Leader == "":
			replica.State = "electing"
		case !peer.Current:
			replica.State, replica.Lag = "behind", peer.Lag
		}
		replicas = append(replicas, replica)
	}
	e.markUnfilled(ctx, replicas)
	slices.SortFunc(replicas, func(a, b api.Replica) int { return cmp.Compare(a.Server, b.Server) })
	return replicas
}

// markUnfilled calls a server behind while the cluster could not count on it if another were lost.
func (e *Engine) markUnfilled(ctx context.Context, replicas []api.Replica) {
	if e.config.Whole == nil || slices.ContainsFunc(replicas, func(r api.Replica) bool { return r.State == "offline" || r.State == "electing" }) {
		return // there is worse to tell, and it need not wait
	}
	whole := e.config.Whole(ctx)
	for i := range replicas {
		if !slices.Contains(whole, replicas[i].Server) {
			replicas[i].State = "behind"
		}
	}
}
