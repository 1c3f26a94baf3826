// Command jetjob-scheduler fires jobs, hands them to workers and serves the API.
package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
	"github.com/jetjob/jetjob/subjects/release"
)

type grammar struct {
	Data       string `required:"" placeholder:"DIR" help:"The data folder. The first start writes admin.token into it."`
	HTTP       string `name:"http" default:"${http}" help:"Where to serve the API."`
	NATSListen string `name:"nats-listen" default:"${nats_listen}" help:"Where the embedded NATS listens for workers."`

	ClusterListen     string   `group:"A cluster of three" placeholder:"HOST:PORT" help:"Where the embedded NATS listens for the other two schedulers."`
	ClusterPeers      []string `group:"A cluster of three" placeholder:"HOST:PORT" help:"That address of all three, this one included."`
	ClusterSecretFile string   `group:"A cluster of three" placeholder:"FILE" help:"A file with the secret that the three share, in place of JETJOB_CLUSTER_SECRET."`

	NATSURL  string `name:"nats-url" group:"An existing NATS" placeholder:"URL" help:"Use this NATS instead of the embedded one. Several addresses may have commas between them."`
	Replicas int    `group:"An existing NATS" placeholder:"N" help:"How many of its servers keep each stream: by default three of a cluster."`

	HistoryMaxAge   time.Duration `group:"Retention" default:"720h" help:"How long ended runs are kept."`
	HistoryMaxBytes size          `group:"Retention" default:"10GiB" help:"How much disk they may take."`
	LogsMaxAge      time.Duration `group:"Retention" default:"720h" help:"How long the logs of runs are kept."`
	LogsMaxBytes    size          `group:"Retention" default:"10GiB" help:"How much disk they may take."`
	CheckpointBytes size          `group:"Retention" default:"64MiB" help:"How much journal may pile up before a checkpoint lets it be trimmed."`
	DiskReserve     size          `group:"Retention" placeholder:"SIZE" help:"With less free disk than this, new work is refused; from twice this, old logs and history go early. By default 1GiB, or a tenth of a smaller disk."`

	MisfireAfter    time.Duration `group:"Timing" default:"30s" help:"How late a fire may be, for want of a leader or a worker, before it is a misfire."`
	WorkerGoneAfter time.Duration `group:"Timing" default:"15s" help:"How long a worker may be disconnected before its attempts are lost. A frozen one gets six times as long."`

	Pprof string `placeholder:"ADDR" help:"Serve Go's profiles under /debug/pprof/ on this loopback address. They need no token."`

	XXLJobAPI  xxlimport.Version `name:"xxl-job-api" group:"Programs that call XXL-JOB" placeholder:"VERSION" help:"Serve the console endpoints of this version, such as 2.4, under /xxl-job-admin."`
	XXLJobZone string            `name:"xxl-job-zone" group:"Programs that call XXL-JOB" placeholder:"ZONE" help:"The time zone of the cron expressions that they send."`

	AccessFlags
	TraceFlags
	program.TLSFlags
	program.NATSFlags
	program.LogFlags
}

func main() {
	tuneGC()
	program.Main("jetjob-scheduler", "Fire jobs, hand them to workers and serve the API.", &grammar{}, kong.Vars{
		"http": scheduler.DefaultHTTP, "nats_listen": scheduler.DefaultNATSListen,
	})
}

func (*grammar) Help() string {
	return "Example:\n\n\tjetjob-scheduler --data ./data\n\tJETJOB_TOKEN=$(cat ./data/admin.token) jetjob status"
}

func (g *grammar) Run(ctx context.Context) error {
	if err := servePprof(ctx, g.Pprof); err != nil {
		return err
	}
	secret, err := program.Password("--cluster-secret-file", g.ClusterSecretFile, "JETJOB_CLUSTER_SECRET")
	if err != nil {
		return err
	}
	config := scheduler.Config{
		ClusterListen: g.ClusterListen, ClusterPeers: g.ClusterPeers, ClusterSecret: secret,
		Data: g.Data, HTTP: g.HTTP, NATSListen: g.NATSListen, NATSURL: g.NATSURL, Replicas: g.Replicas, CAFile: g.NATSCA,
		HistoryMaxAge: g.HistoryMaxAge, HistoryMaxBytes: int64(g.HistoryMaxBytes),
		LogsMaxAge: g.LogsMaxAge, LogsMaxBytes: int64(g.LogsMaxBytes), CheckpointBytes: int64(g.CheckpointBytes),
		DiskReserve:  int64(g.DiskReserve),
		MisfireAfter: g.MisfireAfter, WorkerGoneAfter: g.WorkerGoneAfter,
		Version: release.Version(), Log: g.Logger(),
	}
	if config.Traces, err = g.traces(ctx); err != nil {
		return err
	}
	config.XXLJob = xxlimport.Admin{Version: g.XXLJobAPI, Zone: g.XXLJobZone}
	if config.Access, err = g.access(); err != nil {
		return err
	}
	if config.NATSOptions, err = g.NATSOptions(g.NATSURL); err != nil {
		return err
	}
	listeners := []program.Listener{{Flag: "--http", Address: g.HTTP}}
	if g.NATSURL == "" {
		listeners = append(listeners, program.Listener{Flag: "--nats-listen", Address: g.NATSListen})
	}
	if config.TLS, err = g.ServerTLS(config.Log, listeners...); err != nil {
		return err
	}
	return scheduler.Run(ctx, config)
}

// size is a number of bytes, written as 512MiB or 10GB.
type size int64

func (s *size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes > math.MaxInt64 {
		return fmt.Errorf("%q is not a size: write one such as 512MiB or 10GB", text)
	}
	*s = size(bytes)
	return nil
}
