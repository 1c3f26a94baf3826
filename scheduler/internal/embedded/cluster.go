package embedded

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// ClusterSize is how many servers form a cluster. Each keeps a replica of every stream.
const ClusterSize = 3

const (
	clusterName     = "jetjob"
	minSecretLength = 16
)

// Cluster makes a server one of ClusterSize.
type Cluster struct {
	// Listen is the host and port for the other members.
	Listen string
	// Peers holds the address of every member, this one included.
	Peers []string
	// Secret is the same on every member.
	Secret string
}

// Validate needs no network and no disk.
func (c *Cluster) Validate() error {
	for _, address := range append([]string{c.Listen}, c.Peers...) {
		if _, port, err := splitAddress(address); err != nil || port == 0 {
			return fmt.Errorf("%q is no address for a member of a cluster: give a host and a port, such as 10.0.0.1:6222", address)
		}
	}
	switch distinct := len(slices.Compact(slices.Sorted(slices.Values(c.Peers)))); {
	case distinct != ClusterSize || len(c.Peers) != ClusterSize:
		return fmt.Errorf("a cluster has %d members: list each once in --cluster-peers, this one included", ClusterSize)
	case len(c.Secret) < minSecretLength:
		return fmt.Errorf("a cluster needs a secret of at least %d characters, the same on every member: set JETJOB_CLUSTER_SECRET or --cluster-secret-file", minSecretLength)
	}
	return nil
}

func splitAddress(address string) (host string, port int, err error) {
	host, portText, err := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(portText, 10, 16)
	return host, int(number), errors.Join(err, portErr)
}

func (c *Cluster) configure(options *server.Options, own *standing) error {
	if err := c.Validate(); err != nil {
		return err
	}
	if err := probe(c.Listen); err != nil {
		return err
	}
	routeTLS, err := tlsFromSecret(c.Secret, own)
	if err != nil {
		return err
	}
	host, port, _ := splitAddress(c.Listen)
	options.StoreDir = filepath.Join(options.StoreDir, clusterFolder)
	own.founded.Store(exists(filepath.Join(options.StoreDir, foundedFile)))
	options.Cluster = server.ClusterOpts{
		Name: clusterName, Host: host, Port: port, TLSConfig: routeTLS, TLSTimeout: tlsSeconds,
		// Until its route is closed, a frozen member swallows its share of the reads.
		PingInterval: time.Second, MaxPingsOut: 3,
	}
	for _, peer := range c.Peers {
		options.Routes = append(options.Routes, &url.URL{Scheme: "nats-route", Host: peer})
	}
	return nil
}
