// Package faults puts real processes under a mixed load, and either injures them ([Chaos]) or
// watches what they use ([Soak]). It needs Linux.
package faults

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jetjob/jetjob/test/harness"
)

// Shape is a way to deploy.
type Shape string

// The shapes. The first two keep one replica, and the others three.
const (
	Single          Shape = "single"           // one scheduler with its own NATS
	External        Shape = "external"         // three schedulers on one NATS server
	ExternalCluster Shape = "external-cluster" // three schedulers on three NATS servers
	EmbeddedCluster Shape = "embedded-cluster" // three schedulers, each with its own member of a NATS cluster
)

// Shapes lists every shape.
var Shapes = []Shape{Single, External, ExternalCluster, EmbeddedCluster}

const (
	app       = "shop"
	goneAfter = 2 * time.Second
)

// target is a process, and the proxies that its connections pass through.
type target struct {
	*harness.Process
	name  string
	links []*harness.Proxy
	busy  sync.Mutex // held during a fault
}

// site is an installation.
type site struct {
	t       harness.T
	nodes   []*harness.Scheduler
	witness *harness.Witness
	access  harness.Access
	buses   []string // where NATS listens for clients

	schedulers, servers, workers []*target
}

func deploy(t harness.T, shape Shape, flags ...string) *site {
	s := &site{t: t, witness: harness.NewWitness(t)}
	config := harness.SchedulerConfig{Flags: append(flags, "--misfire-after=2s", "--worker-gone-after="+goneAfter.String())}
	switch shape {
	case Single:
		s.addScheduler(harness.StartScheduler(t, config), nil)
	case EmbeddedCluster:
		for _, node := range harness.StartCluster(t, config).Nodes {
			s.addScheduler(node, nil)
		}
	case External:
		s.addServer(harness.StartNATS(t), nil)
	case ExternalCluster:
		s.startNATSCluster()
	}
	for i := 0; len(s.servers) > 0 && i < 3; i++ {
		var links []*harness.Proxy
		config.NATSURL, links = s.link()
		s.addScheduler(harness.StartScheduler(t, config), links)
	}
	s.access = s.nodes[0].Access(app)
	return s
}

func (s *site) addScheduler(node *harness.Scheduler, links []*harness.Proxy) {
	s.nodes = append(s.nodes, node)
	s.schedulers = append(s.schedulers, &target{Process: node.Process, name: fmt.Sprint("scheduler-", len(s.schedulers)), links: links})
	if len(s.servers) == 0 {
		s.buses = append(s.buses, node.NATSURL)
	}
}

func (s *site) addServer(server *harness.NATS, links []*harness.Proxy) {
	s.servers = append(s.servers, &target{Process: server.Process, name: fmt.Sprint("nats-", len(s.servers)), links: links})
	s.buses = append(s.buses, server.URL)
}

// startNATSCluster leads every route through a proxy, so that a server can be parted from the others.
// Each advertises an address on which nothing listens, or they would find their way around.
func (s *site) startNATSCluster() {
	const size = 3
	var listen [size]string
	var routes [size][]string
	var links [size][]*harness.Proxy
	for to := range size {
		listen[to] = harness.Address(s.t)
		for from := range size {
			if from != to {
				proxy := harness.StartProxy(s.t, listen[to])
				routes[from] = append(routes[from], fmt.Sprintf("%q", proxy.URL))
				links[from], links[to] = append(links[from], proxy), append(links[to], proxy)
			}
		}
	}
	var servers [size]*harness.NATS
	for i := range servers {
		servers[i] = harness.NewNATS(s.t, fmt.Sprintf("server_name: n%d\ncluster {name: test, listen: %q, advertise: %q, no_advertise: true, routes: [%s]}",
			i, listen[i], harness.Address(s.t), strings.Join(routes[i], ", ")))
		servers[i].Start()
		s.addServer(servers[i], links[i])
	}
	harness.AwaitNATSCluster(s.t, servers[:]...)
}

// link makes one client's own way to each NATS server.
func (s *site) link() (url string, links []*harness.Proxy) {
	var urls []string
	for _, bus := range s.buses {
		proxy := harness.StartProxy(s.t, bus)
		urls, links = append(urls, proxy.URL), append(links, proxy)
	}
	return strings.Join(urls, ","), links
}

func (s *site) addWorker(flags ...string) *target {
	w, access := &target{name: fmt.Sprint("worker-", len(s.workers))}, s.access
	access.URL, w.links = s.link()
	w.Process = s.witness.StartWorker(access, append(flags, "--name="+w.name, "--slots=128")...)
	s.workers = append(s.workers, w)
	return w
}

func (s *site) awaitWorkers() {
	var names []string
	for _, w := range s.workers {
		names = append(names, w.name)
	}
	s.nodes[0].AwaitWorkers(app, names...)
}

// leader is the index of the scheduler that says so at once, or -1.
func (s *site) leader() int {
	return slices.IndexFunc(s.nodes, func(node *harness.Scheduler) bool {
		ctx, cancel := context.WithTimeout(s.t.Context(), 200*time.Millisecond)
		defer cancel()
		status, err := node.Client.Status(ctx)
		return err == nil && status.Leading
	})
}

// sleep reports whether it slept to the end.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
