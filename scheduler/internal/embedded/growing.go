package embedded

import (
	"context"
	"os"
	"path/filepath"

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
	if err := inspection.until(ctx, m.conn, func(all []holdings) (bool, error) { return allHaveTheSame(all), nil }); err != nil {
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
