package embedded

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

// bringData copies the streams that this data folder kept as a single server. It can be cut off
// at any point and called again.
func (m *member) bringData(ctx context.Context) error {
	if err := m.copyStreams(ctx); err != nil {
		return err
	}
	if err := m.awaitCopies(ctx); err != nil {
		return err
	}
	retired := filepath.Join(m.config.Dir, retiredFolder)
	if err := os.Rename(filepath.Join(m.config.Dir, StoreFolder), retired); err != nil {
		return err
	}
	m.config.Log.Info("the cluster has this scheduler's data; the old copy may be deleted", zap.String("folder", retired))
	return nil
}

func (m *member) copyStreams(ctx context.Context) error {
	options, err := storeOptions(m.config)
	if err != nil {
		return err
	}
	options.DontListen = true
	single, err := launch(ctx, options, m.config)
	if err != nil {
		return err
	}
	defer single.Shutdown()
	conn, err := single.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	from, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	to, err := jetstream.New(m.conn)
	if err != nil {
		return err
	}
	return streams.Replicate(ctx, from, to, ClusterSize)
}

// awaitCopies asks the members themselves. A stream's leader calls a replica current as soon as that
// knows what to fetch, and if its first request goes astray it has nothing for seconds more.
func (m *member) awaitCopies(ctx context.Context) error {
	for {
		if roll, err := m.callRoll(ctx); err != nil || allHaveTheSame(roll) {
			return err
		}
	}
}

func allHaveTheSame(roll []presence) bool {
	return len(roll) >= ClusterSize && !slices.ContainsFunc(roll, func(p presence) bool { return !maps.Equal(p.Ends, roll[0].Ends) })
}

func (s *Server) streamEnds() map[string]uint64 {
	account, err := s.nats.JszAccount(&server.JSzOptions{Account: schedulerAccount, Streams: true})
	if err != nil {
		return nil
	}
	ends := map[string]uint64{}
	for i := range account.Streams {
		ends[account.Streams[i].Name] = account.Streams[i].State.LastSeq
	}
	return ends
}
