package embedded

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/jetjob/jetjob/subjects"
)

// inspection asks the members themselves. A stream's leader calls a replica current as soon as that
// knows what to fetch, when it may have no message yet, and no vote.
var inspection = roll[holdings]{subject: "jetjob-cluster.copies", wait: time.Second}

// holdings is what a member has of the cluster's streams, and of the consumer of results.
type holdings struct {
	Node   string             `json:"node"`
	Copies map[string]ownCopy `json:"copies"`
}

// ownCopy is a member's account of one of its replicas.
type ownCopy struct {
	// Filled says that it has fetched what its leader had. NATS counts the vote of an empty one only if all are cast.
	Filled bool `json:"filled,omitempty"`
	// Voters are the other members that it would count in an election.
	Voters []string `json:"voters,omitempty"`
	End    uint64   `json:"end,omitempty"`
}

// Whole names the members that could carry every stream through the loss of another. A new one
// is not among them for a while after it has joined, nor is one that does not answer.
func (s *Server) Whole(ctx context.Context) (names []string) {
	all, _ := inspection.call(ctx, s.member.conn)
	return whole(all)
}

func whole(all []holdings) (names []string) {
	for _, member := range all {
		if len(member.Copies) > 0 && !slices.ContainsFunc(all, member.fallsShortOf) {
			names = append(names, member.Node)
		}
	}
	return names
}

func (h holdings) fallsShortOf(other holdings) bool {
	for name, theirs := range other.Copies {
		// One that is not filled may not know the voters yet.
		if !h.Copies[name].Filled || other.Node != h.Node && theirs.Filled && !slices.Contains(theirs.Voters, h.Node) {
			return true
		}
	}
	return false
}

// allHaveTheSame is for streams that nobody is writing to.
func allHaveTheSame(all []holdings) bool {
	return len(whole(all)) == ClusterSize && !slices.ContainsFunc(all, func(h holdings) bool {
		return !maps.EqualFunc(h.Copies, all[0].Copies, func(a, b ownCopy) bool { return a.End == b.End })
	})
}

func (s *Server) holdings() holdings {
	own := holdings{Node: s.nats.Name(), Copies: map[string]ownCopy{}}
	account, err := s.nats.JszAccount(&server.JSzOptions{Account: schedulerAccount, Streams: true, Consumer: true, RaftGroups: true})
	if err != nil {
		return own
	}
	groups := (*s.nats.Raftz(&server.RaftzOptions{AccountFilter: schedulerAccount}))[schedulerAccount]
	for i := range account.Streams {
		stream := &account.Streams[i]
		own.Copies[stream.Name] = describe(groups[stream.RaftGroup], stream.State.LastSeq)
		for _, consumer := range stream.ConsumerRaftGroups {
			if stream.Name == subjects.ResultStream && consumer.Name == subjects.ResultConsumer {
				own.Copies[stream.Name+"."+consumer.Name] = describe(groups[consumer.RaftGroup], 0)
			}
		}
	}
	return own
}

// describe takes a paused group for one that is fetching its stream's messages.
func describe(group server.RaftzGroup, end uint64) ownCopy {
	own := ownCopy{End: end, Filled: group.Leader != "" && group.Applied > 0 && !group.CatchingUp && !group.Paused}
	for _, peer := range group.Peers {
		if peer.Known {
			own.Voters = append(own.Voters, peer.Name)
		}
	}
	return own
}
