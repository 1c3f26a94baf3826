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
	"github.com/jetjob/jetjob/subjects"
)

const (
	// foundedFile says that the cluster has its data, or has agreed to start with none.
	foundedFile = "founded"
	rollCall    = "jetjob-cluster.roll"
	rollWait    = 200 * time.Millisecond
)

// presence is a member's answer to the roll call. The roll keeps empty members from setting up
// streams while another has a single server's data to bring in.
type presence struct {
	Node    string `json:"node"`
	Founded bool   `json:"founded,omitempty"`
	Brings  bool   `json:"brings,omitempty"`
	// Ends has the last sequence of the member's own copy of each stream, until the cluster is founded.
	Ends map[string]uint64 `json:"ends,omitempty"`
}

// member is a server's part in a cluster.
type member struct {
	config   Config
	conn     *nats.Conn
	isNew    bool // this is its first start in the cluster
	presence atomic.Pointer[presence]
}

func (s *Server) openMember(config Config) (m *member, err error) {
	m = &member{config: config, isNew: !config.standing.founded.Load()}
	m.presence.Store(&presence{
		Node:    config.Name,
		Founded: config.standing.founded.Load(),
		Brings:  exists(filepath.Join(config.Dir, StoreFolder, schedulerAccount)),
	})
	if m.conn, err = s.Connect(nats.Name("jetjob-member")); err != nil {
		return nil, err
	}
	_, err = m.conn.Subscribe(rollCall, func(call *nats.Msg) {
		p := *m.presence.Load()
		if !p.Founded {
			p.Ends = s.streamEnds()
		}
		if answer, err := subjects.Marshal(p); err == nil {
			_ = call.Respond(answer) // the roll is called again
		}
	})
	config.standing.member.Store(m)
	return m, err
}

// Join returns once the cluster has a quorum and its streams may be set up. A new cluster needs
// all of its members for that, and takes over the data of one that ran alone before.
// Meanwhile waiting hears, again and again, what for. A single server returns at once.
func (s *Server) Join(ctx context.Context, waiting func(reason string)) error {
	for s.member != nil {
		roll, err := s.member.callRoll(ctx)
		if err != nil {
			return err
		}
		reason, err := s.member.consider(ctx, roll, waiting)
		if err != nil || reason == "" {
			return err
		}
		waiting(reason)
	}
	return nil
}

func (m *member) callRoll(ctx context.Context) (roll []presence, err error) {
	answers, err := m.conn.SubscribeSync(m.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer answers.Unsubscribe() //nolint:errcheck // it fails only if the connection is closed
	if err := m.conn.PublishRequest(rollCall, answers.Subject, nil); err != nil {
		return nil, err
	}
	wait, cancel := context.WithTimeout(ctx, rollWait)
	defer cancel()
	for {
		msg, err := answers.NextMsgWithContext(wait)
		if err != nil {
			return roll, ctx.Err()
		}
		var p presence
		if subjects.Unmarshal(msg.Data, &p) == nil {
			roll = append(roll, p)
		}
	}
}

// consider founds the cluster if the roll allows it, and otherwise says what is missing.
func (m *member) consider(ctx context.Context, roll []presence, waiting func(string)) (missing string, err error) {
	self := *m.presence.Load()
	founded, bringer := self.Founded, ""
	for _, p := range roll {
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
	case founded && len(roll) <= ClusterSize/2:
		return fmt.Sprintf("waiting for a quorum, with %d of %d members up: %s", len(roll), ClusterSize, advice), nil
	case self.Founded:
		return "", nil
	case founded:
	case len(roll) < ClusterSize:
		return fmt.Sprintf("waiting for a quorum, with %d of %d members up, and a new cluster needs all: %s", len(roll), ClusterSize, advice), nil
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
