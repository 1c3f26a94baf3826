package embedded

import (
	"context"
	"crypto/tls"
	"errors"
	"sync/atomic"
)

var errOutnumbered = errors.New("refused a member with an empty data folder, because no other member with data is up and two empty ones could outvote this one: " +
	"start the other member that has data, or restore a backup into a new cluster")

// standing is what a member's routes need to know of it. The route's certificate says whether its
// member has the cluster's data, so that the matter is settled before NATS can hold an election.
type standing struct {
	founded atomic.Bool
	member  atomic.Pointer[member] // nil until the server has started
}

// admit lets a member without data join one with data only while those with data are a majority.
func (s *standing) admit(peer tls.ConnectionState) error {
	if !s.founded.Load() || peer.PeerCertificates[0].Subject.CommonName == foundedFile {
		return nil
	}
	m := s.member.Load()
	if m == nil {
		return errors.New("still starting")
	}
	present, err := rollCall.call(context.Background(), m.conn)
	founded := 0
	for _, p := range present {
		if p.Founded {
			founded++
		}
	}
	if err == nil && founded <= ClusterSize/2 {
		err = errOutnumbered
	}
	return err
}
