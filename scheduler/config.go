package scheduler

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/embedded"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
)

// The addresses that a scheduler listens on unless it is told otherwise.
const (
	DefaultHTTP       = "127.0.0.1:8080"
	DefaultNATSListen = "127.0.0.1:4222"
)

// Config describes a scheduler. Only Data is required; other zero values mean the documented defaults.
type Config struct {
	// Data is the folder for credentials, the history index and the embedded NATS.
	Data string
	// HTTP and NATSListen are each a host and a port. Port 0 is any that is free.
	HTTP       string
	NATSListen string
	// TLS, if set, is required on both. CAFile names the authority for the observer's context, if that is a private one.
	TLS    *tls.Config
	CAFile string

	// ClusterListen makes the embedded NATS one of a cluster of three, and is its host and port for
	// the others. ClusterPeers holds that address of all three, and ClusterSecret is the same on each.
	ClusterListen string
	ClusterPeers  []string
	ClusterSecret string

	// NATSURL names an existing NATS to use instead of the embedded one.
	NATSURL     string
	NATSOptions []nats.Option
	// Replicas is how many servers of that NATS keep each stream. Zero leaves existing streams
	// as they are, and gives new ones three replicas on a cluster.
	Replicas int

	HistoryMaxAge   time.Duration
	HistoryMaxBytes int64
	LogsMaxAge      time.Duration
	LogsMaxBytes    int64
	// CheckpointBytes is how much journal may pile up, and so how much a start has to replay.
	CheckpointBytes int64
	// DiskReserve is the free space below which the embedded NATS takes no new work.
	DiskReserve int64

	// MisfireAfter is how late a fire may be, for want of a leader or a worker, before it is a misfire.
	MisfireAfter time.Duration
	// WorkerGoneAfter is how long a worker may be disconnected before its attempts are lost. One that
	// stays connected and says nothing, as when it is frozen, gets six times as long.
	WorkerGoneAfter time.Duration

	Access AccessConfig

	// XXLJob, if set, is the admin whose console endpoints the scheduler serves to programs.
	XXLJob xxlimport.Admin
	Traces TraceConfig

	Version string
	Log     *zap.Logger
	// OnReady is called once, when the API is being served and a scheduler leads.
	OnReady func(Ready)
}

// Ready says how to reach a scheduler that has started.
type Ready struct {
	URL        string
	NATSURL    string
	AdminToken string
	// ObserverFile is the read-only context for the nats CLI. It is empty on an existing NATS.
	ObserverFile string
}

func (c *Config) fillIn() error {
	switch {
	case c.Data == "":
		return errors.New("a data folder is required")
	case min(c.HistoryMaxAge, c.LogsMaxAge, c.MisfireAfter, c.WorkerGoneAfter) < 0 || min(c.HistoryMaxBytes, c.LogsMaxBytes, c.CheckpointBytes) < 0:
		return errors.New("ages, sizes and timings cannot be negative")
	case c.WorkerGoneAfter != 0 && c.WorkerGoneAfter < time.Second:
		return errors.New("a worker needs at least 1s to reconnect before it is taken for gone")
	case c.Replicas != 0 && c.NATSURL == "":
		return errors.New("--replicas is for an existing NATS: for three replicas in the embedded one, use --cluster-listen and --cluster-peers")
	case c.cluster() != nil && c.NATSURL != "":
		return errors.New("--cluster-listen and --cluster-peers are for the embedded NATS: schedulers with the same --nats-url need neither")
	case c.cluster() != nil:
		if err := c.cluster().Validate(); err != nil {
			return err
		}
	}
	c.HTTP = cmp.Or(c.HTTP, DefaultHTTP)
	c.NATSListen = cmp.Or(c.NATSListen, DefaultNATSListen)
	c.Log = cmp.Or(c.Log, zap.NewNop())
	return nil
}

func (c *Config) cluster() *embedded.Cluster {
	if c.ClusterListen == "" && len(c.ClusterPeers) == 0 {
		return nil
	}
	return &embedded.Cluster{Listen: c.ClusterListen, Peers: c.ClusterPeers, Secret: c.ClusterSecret}
}

func (c *Config) core() core.Config {
	config := core.DefaultConfig()
	config.TraceRatio = c.Traces.ratio()
	config.MisfireAfter = cmp.Or(c.MisfireAfter, config.MisfireAfter)
	if gone := c.WorkerGoneAfter; gone != 0 {
		config.AbsentFor, config.SilentFor, config.PingEvery = gone, 6*gone, min(config.PingEvery, gone/3)
	}
	return config
}

// checkStore keeps a JETJOB_NATS_URL that was meant for a worker from hiding the folder's own data.
func (c *Config) checkStore() error {
	if store := embedded.StoredIn(c.Data); store != "" && c.NATSURL != "" {
		return fmt.Errorf("%s holds the data of an embedded NATS, but --nats-url or JETJOB_NATS_URL names another, which has none of it: "+
			"unset that to go on with this data, or give the scheduler another --data", store)
	}
	return nil
}
