package embedded

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

const (
	tendEvery     = time.Second
	removeTimeout = 5 * time.Second
	handOverWait  = 2 * time.Second
)

// Tend removes a dead member from the cluster once a new one has joined in its place, upon which
// NATS gives the new one its replicas. Then it calls replaced with the names of the members.
// It returns when ctx ends, and at once on a single server.
func (s *Server) Tend(ctx context.Context, replaced func(ctx context.Context, members []string) error) {
	if s.member == nil {
		return
	}
	ticker := time.NewTicker(tendEvery)
	defer ticker.Stop()
	for followed := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !s.nats.JetStreamIsLeader() {
			followed = time.Now()
			continue
		}
		members, dead := s.census(time.Since(followed))
		if len(members) < ClusterSize || dead == nil {
			continue
		}
		err := replaced(ctx, members)
		if err == nil {
			err = s.remove(ctx, dead)
		}
		if log := s.member.config.Log.With(zap.String("node", dead.Name)); err != nil {
			log.Warn("cannot remove a member that has been replaced, and will keep trying", zap.Error(err))
		} else {
			log.Info("removed a member that has been replaced")
		}
	}
}

// census names the members that are up, and one that is not. Only the leader of the cluster's metadata knows them,
// and led is for how long this one has been that.
func (s *Server) census(led time.Duration) (up []string, dead *server.PeerInfo) {
	info, err := s.nats.Jsz(nil)
	if err != nil || info.Meta == nil || info.Meta.Leader != s.nats.Name() {
		return nil, nil
	}
	up = []string{s.nats.Name()}
	for _, peer := range info.Meta.Replicas {
		if peer.Offline || streams.Silent(peer.Active, led) {
			dead = peer
		} else if peer.Current && peer.Active > 0 {
			up = append(up, peer.Name)
		}
	}
	return up, dead
}

func (s *Server) remove(ctx context.Context, dead *server.PeerInfo) error {
	conn, err := s.connect("jetjob-member", s.door.systemToken)
	if err != nil {
		return err
	}
	defer conn.Close()
	request, err := json.Marshal(server.JSApiMetaServerRemoveRequest{Peer: dead.Peer})
	if err != nil {
		return err
	}
	_, err = streams.Ask(ctx, conn, server.JSApiRemoveServer, request, removeTimeout)
	return err
}

// HandOver has other members lead the streams that this one leads, and waits a moment until they do.
// They would otherwise hold elections after it had stopped. It does nothing on a single server.
func (s *Server) HandOver() {
	if s.member == nil || s.nats.NumRemotes() < ClusterSize-1 {
		return // the rest will have no quorum
	}
	led := slices.DeleteFunc(streams.Names(), func(name string) bool { return !s.nats.JetStreamIsStreamLeader(schedulerAccount, name) })
	// Shutdown tries again whatever fails here.
	_ = s.nats.JetStreamStepdownConsumer(schedulerAccount, subjects.ResultStream, subjects.ResultConsumer)
	for _, name := range led {
		_ = s.nats.JetStreamStepdownStream(schedulerAccount, name)
	}
	for began := time.Now(); len(led) > 0 && time.Since(began) < handOverWait; {
		time.Sleep(10 * time.Millisecond)
		if s.othersLead(led) {
			return
		}
	}
}

func (s *Server) othersLead(names []string) bool {
	account, err := s.nats.JszAccount(&server.JSzOptions{Account: schedulerAccount, Streams: true})
	return err == nil && !slices.ContainsFunc(account.Streams, func(stream server.StreamDetail) bool {
		return slices.Contains(names, stream.Name) && stream.Cluster != nil && (stream.Cluster.Leader == "" || stream.Cluster.Leader == s.nats.Name())
	})
}
