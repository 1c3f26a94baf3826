package embedded

import (
	"context"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

// replicaWait bounds AwaitReplicas, since a member that replaces another may have much to fetch.
const replicaWait = 10 * time.Second

// AwaitReplicas holds a member's first start until its replicas have joined their streams. The vote of
// one that is still empty counts only if all three are cast, so the cluster could not yet lose a member.
func (s *Server) AwaitReplicas(ctx context.Context, js jetstream.JetStream) {
	if s.member == nil || !s.member.isNew {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, replicaWait)
	defer cancel()
	for _, name := range streams.Names() {
		for ctx.Err() == nil && s.lacksReplica(ctx, js, name) {
			time.Sleep(20 * time.Millisecond)
		}
	}
}

func (s *Server) lacksReplica(ctx context.Context, js jetstream.JetStream, name string) bool {
	if s.nats.Healthz(&server.HealthzOptions{Account: schedulerAccount, Stream: name}).Error == "" {
		return false
	}
	stream, err := streams.LookUp(ctx, js, name)
	if err != nil {
		return true
	}
	// A member that has come to replace another is given its replicas later.
	cluster := stream.CachedInfo().Cluster
	return cluster != nil && (cluster.Leader == s.nats.Name() ||
		slices.ContainsFunc(cluster.Replicas, func(p *jetstream.PeerInfo) bool { return p.Name == s.nats.Name() }))
}
