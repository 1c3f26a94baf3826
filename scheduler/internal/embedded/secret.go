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
	"math/big"
	"time"
)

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
