package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/scheduler/client"
)

// A layout is a way to deploy jetjob. The peers have only one each.
type layout int

const (
	oneNode         layout = iota // one scheduler with its embedded NATS
	externalNATS                  // two schedulers and a nats-server
	embeddedCluster               // three schedulers whose embedded servers form a cluster
)

func (l layout) schedulers() int { return [...]int{oneNode: 1, externalNATS: 2, embeddedCluster: 3}[l] }

// A deployment is jetjob's servers, running.
type deployment struct {
	nodes   []*node
	nats    *process // unless it is embedded
	natsURL string
}

// A node is one scheduler.
type node struct {
	*process
	data, url string
	token     string
	client    *client.Client
}

func jetjobInstalled(o *options) error {
	return cmp.Or(need(o.scheduler, "`make bench` builds it"), need(o.natsServer, "`make bench` builds it"))
}

func deploy(ctx context.Context, t *trial, l layout) (*deployment, error) {
	n := l.schedulers()
	free, err := freeAddresses(4 * n)
	if err != nil {
		return nil, err
	}
	var addresses []string
	for _, address := range free {
		addresses = append(addresses, address.String())
	}
	web, bus, routes, profiles := addresses[:n], addresses[n:2*n], addresses[2*n:3*n], addresses[3*n:]

	d := &deployment{natsURL: "nats://" + strings.Join(bus, ",nats://")}
	if l == externalNATS {
		d.natsURL = "nats://" + bus[0]
		if d.nats, err = startNATS(ctx, t, bus[0]); err != nil {
			return nil, err
		}
	}
	secret := rand.Text() + rand.Text()
	var processes []*process
	for i := range n {
		name := fmt.Sprint("scheduler-", i+1)
		p, data := &process{name: name, ready: `"msg":"ready"`}, filepath.Join(t.folder, name)
		p.argv = append(slices.Clone(t.under), t.scheduler, "--data", data, "--http", web[i], "--log-format", "json")
		switch l {
		case oneNode:
			p.argv = append(p.argv, "--nats-listen", bus[i])
		case externalNATS:
			p.argv = append(p.argv, "--nats-url", d.natsURL)
		case embeddedCluster:
			p.argv = append(p.argv, "--nats-listen", bus[i], "--cluster-listen", routes[i], "--cluster-peers", strings.Join(routes, ","))
			p.env = []string{"JETJOB_CLUSTER_SECRET=" + secret}
		}
		if t.profile != "" {
			p.pprof, p.argv = profiles[i], append(p.argv, "--pprof", profiles[i])
		}
		processes, d.nodes = append(processes, p), append(d.nodes, &node{process: p, data: data, url: "http://" + web[i]})
	}
	if err := startAll(ctx, t.folder, processes...); err != nil {
		return nil, err
	}
	for _, node := range d.nodes {
		if err := node.connect(); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func startNATS(ctx context.Context, t *trial, address string) (*process, error) {
	file := filepath.Join(t.folder, "nats.conf")
	config := fmt.Sprintf("listen: %q\njetstream { store_dir: %q, sync_interval: always }\n", address, filepath.Join(t.folder, "nats"))
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		return nil, err
	}
	p := &process{name: "nats-server", ready: "Server is ready", argv: []string{t.natsServer, "--config", file}}
	return p, startAll(ctx, t.folder, p)
}

func (n *node) connect() error {
	token, err := os.ReadFile(filepath.Join(n.data, "admin.token"))
	if err != nil {
		return err
	}
	n.token = strings.TrimSpace(string(token))
	n.client, err = client.New(client.Config{URL: n.url, Token: n.token})
	return err
}

func (d *deployment) Servers() (all []*process) {
	for _, node := range d.nodes {
		all = append(all, node.process)
	}
	if d.nats != nil {
		all = append(all, d.nats)
	}
	return all
}

func (d *deployment) leader(ctx context.Context) (leader *node, err error) {
	err = until(ctx, "a leader", func() bool {
		for _, node := range d.nodes {
			if status, err := node.client.Status(ctx); err == nil && status.Leading && status.Ready {
				leader = node
			}
		}
		return leader != nil
	})
	return leader, err
}
