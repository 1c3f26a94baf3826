package embedded

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jetjob/jetjob/scheduler/internal/datadir"
)

// foundedFile says that the cluster has its data, or has agreed to start with none.
const foundedFile = "founded"

var rollCall = roll[*presence]{subject: "jetjob-cluster.roll", wait: 200 * time.Millisecond}

// presence is a member's answer to the roll call. The roll keeps empty members from setting up
// streams while another has a single server's data to bring in.
type presence struct {
	Node    string `json:"node"`
	Founded bool   `json:"founded,omitempty"`
	Brings  bool   `json:"brings,omitempty"`
}

// member is a server's part in a cluster.
type member struct {
	config   Config
	conn     *nats.Conn
	presence atomic.Pointer[presence]
}

func (s *Server) openMember(config Config) (m *member, err error) {
	m = &member{config: config}
	m.presence.Store(&presence{
		Node:    config.Name,
		Founded: config.standing.founded.Load(),
		Brings:  exists(filepath.Join(config.Dir, StoreFolder, schedulerAccount)),
	})
	if m.conn, err = s.Connect(nats.Name("jetjob-member")); err != nil {
		return nil, err
	}
	err = errors.Join(rollCall.answer(m.conn, m.presence.Load), inspection.answer(m.conn, s.holdings))
	config.standing.member.Store(m)
	return m, err
}

// Join returns once the cluster has a quorum and its streams may be set up. A new cluster needs
// all of its members for that, and takes over the data of one that ran alone before.
// Meanwhile waiting hears, again and again, what for. A single server returns at once.
func (s *Server) Join(ctx context.Context, waiting func(reason string)) error {
	if s.member == nil {
		return nil
	}
	return rollCall.until(ctx, s.member.conn, func(present []*presence) (bool, error) {
		reason, err := s.member.consider(ctx, present, waiting)
		if reason != "" {
			waiting(reason)
		}
		return reason == "", err
	})
}

// consider founds the cluster if the roll allows it, and otherwise says what is missing.
func (m *member) consider(ctx context.Context, present []*presence, waiting func(string)) (missing string, err error) {
	self := *m.presence.Load()
	founded, bringer := self.Founded, ""
	for _, p := range present {
		if founded = founded || p.Founded; p.Brings && p.Node != self.Node {
			bringer = p.Node
		}
	}
	const advice = "start the others, with the same --cluster-peers and secret"
	single := filepath.Join(m.config.Dir, StoreFolder)
	switch {
	case self.Brings && founded:
		return "", fmt.Errorf("the cluster has data already, and cannot take that of a single scheduler in %s: move that folder away", single)
	case self.Brings && bringer != "":
		return "", fmt.Errorf("both this scheduler and %s ran alone before, and a cluster can take the data of only one: give the other an empty data folder", bringer)
	case founded && len(present) <= ClusterSize/2:
		return fmt.Sprintf("waiting for a quorum, with %d of %d members up: %s", len(present), ClusterSize, advice), nil
	case self.Founded:
		return "", nil
	case founded:
	case len(present) < ClusterSize:
		return fmt.Sprintf("waiting for a quorum, with %d of %d members up, and a new cluster needs all: %s", len(present), ClusterSize, advice), nil
	case bringer != "":
		return "waiting for " + bringer + " to copy its data into the cluster", nil
	case self.Brings:
		waiting("copying this scheduler's data into the cluster")
		if err := m.bringData(ctx); err != nil {
			return "", errors.Join(ctx.Err(), fmt.Errorf("copy %s into the cluster: %w; it is unchanged, so start again", single, err))
		}
	}
	if err := datadir.Write(filepath.Join(m.config.Dir, clusterFolder, foundedFile), nil); err != nil {
		return "", err
	}
	m.config.standing.founded.Store(true)
	m.presence.Store(&presence{Node: self.Node, Founded: true})
	return "", nil
}
