package security_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

// authority is a private CA, with one certificate for loopback that serves both ends.
type authority struct {
	t             *testing.T
	CA, Cert, Key string
	roots         *x509.CertPool
	own           *x509.Certificate
	key           *ecdsa.PrivateKey
}

func newAuthority(t *testing.T) *authority {
	dir := t.TempDir()
	a := &authority{t: t, CA: filepath.Join(dir, "ca.pem"), Cert: filepath.Join(dir, "cert.pem"), Key: filepath.Join(dir, "key.pem"), roots: x509.NewCertPool()}
	a.own, a.key = a.sign(a.CA, &x509.Certificate{Subject: pkix.Name{CommonName: "authority"}, IsCA: true, BasicConstraintsValid: true})
	a.roots.AddCert(a.own)
	a.issue("first")
	return a
}

func (a *authority) issue(name string) {
	_, key := a.sign(a.Cert, &x509.Certificate{Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}})
	der, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(a.t, err)
	require.NoError(a.t, os.WriteFile(a.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600))
}

func (a *authority) sign(path string, template *x509.Certificate) (*x509.Certificate, *ecdsa.PrivateKey) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(a.t, err)
	template.SerialNumber, template.NotAfter = big.NewInt(time.Now().UnixNano()), time.Now().Add(time.Hour)
	parent, signer := a.own, a.key
	if parent == nil {
		parent, signer = template, key
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	require.NoError(a.t, err)
	require.NoError(a.t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	certificate, err := x509.ParseCertificate(der)
	require.NoError(a.t, err)
	return certificate, key
}

func secretFile(t *testing.T, secret string) string {
	path := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(path, []byte(secret+"\n"), 0o600))
	return path
}

func refuses(t *testing.T, reason, program string, args ...string) (output string) {
	t.Helper()
	p := harness.NewProcess(t, program, args...)
	p.Start()
	require.NotZero(t, p.Wait())
	require.Contains(t, p.Output(), reason)
	return p.Output()
}

// greets runs a script in an app, and checks its result and its log.
func greets(t *testing.T, s *harness.Scheduler, app string) {
	t.Helper()
	// A machine that is short of CPU can change its leader, so both requests are made safe to repeat.
	spec := &job.Spec{App: app, Name: "greet", Script: &job.Script{Lang: "shell", Source: "echo hello " + app}}
	trigger := job.Trigger{App: app, Job: "greet", Key: rand.Text()}
	var run *job.Run
	var err error
	harness.Await(t, "a leader to take the trigger", func() bool {
		if _, err = s.Client.Apply(t.Context(), api.Apply{Jobs: []*job.Spec{spec}}); err == nil {
			run, err = s.Client.Trigger(t.Context(), trigger)
		}
		return !errors.Is(err, job.ErrUnavailable)
	})
	require.NoError(t, err)
	run = s.AwaitEnd(run.ID)
	require.Equal(t, job.Succeeded, run.Status)
	assert.Equal(t, "hello "+app, logOf(t, s, run.ID))
}

func logOf(t *testing.T, s *harness.Scheduler, run int64) (text string) {
	t.Helper()
	lines, err := client.Collect(s.Client.Logs(t.Context(), run, api.LogQuery{}))
	require.NoError(t, err)
	for _, line := range lines {
		text += line.Text
	}
	return text
}
