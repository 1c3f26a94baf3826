package embedded

import (
	"crypto/ed25519"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/url"
	"os"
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
	// A member keeps its streams apart from those of a single server, which NATS would delete as orphans.
	clusterFolder = "cluster"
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

// tlsFromSecret derives one key from the secret, and trusts only that key at either end of a route.
// So routes are encrypted, and the secret itself is never sent.
func tlsFromSecret(secret string, own *standing) (*tls.Config, error) {
	seed, err := pbkdf2.Key(sha256.New, secret, []byte("jetjob cluster routes"), 100_000, ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	key := ed25519.NewKeyFromSeed(seed)
	empty, emptyErr := selfSigned(key, "empty")
	founded, foundedErr := selfSigned(key, foundedFile)
	if err := errors.Join(emptyErr, foundedErr); err != nil {
		return nil, err
	}
	current := func() (*tls.Certificate, error) {
		if own.founded.Load() {
			return founded, nil
		}
		return empty, nil
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(empty.Leaf)
	trusted.AddCert(founded.Leaf)
	return &tls.Config{
		GetCertificate:       func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return current() },
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return current() },
		RootCAs:              trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert, VerifyConnection: own.admit,
		ServerName: clusterName, MinVersion: tls.VersionTLS13,
	}, nil
}

func selfSigned(key ed25519.PrivateKey, name string) (*tls.Certificate, error) {
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, DNSNames: []string{clusterName},
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}

// refuseMemberAlone keeps a member from starting over, empty, beside the cluster that it belongs to.
func refuseMemberAlone(dir string) error {
	if exists(filepath.Join(dir, clusterFolder, foundedFile)) {
		return fmt.Errorf("the data folder %s belongs to a cluster: start it with --cluster-listen and --cluster-peers", dir)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
