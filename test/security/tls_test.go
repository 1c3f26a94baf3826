package security_test

import (
	"crypto/tls"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/test/harness"
)

func TestEverythingSpeaksTLSWithAPrivateAuthority(t *testing.T) {
	t.Parallel()
	a := newAuthority(t)
	pair := []string{"--tls-cert=" + a.Cert, "--tls-key=" + a.Key}
	s := harness.NewScheduler(t, harness.SchedulerConfig{AdminToken: "jja_" + strings.Repeat("A", 26), Flags: append(pair, "--nats-ca="+a.CA)})
	address, tokenFile := strings.TrimPrefix(s.URL, "http://"), filepath.Join(s.Data, "admin.token")
	s.URL, s.Token = "https://"+address, "jja_"+strings.Repeat("A", 26)
	var err error
	s.Client, err = client.New(client.Config{URL: s.URL, Token: s.Token, RootCAs: a.roots})
	require.NoError(t, err)
	s.Start()

	access := s.Access("shop")
	harness.StartWorker(t, access, "--allow=script", "--nats-ca="+a.CA)
	greets(t, s, "shop")
	assert.Contains(t, s.CLI("--ca-file="+a.CA, "job", "list"), "greet")
	refuses(t, "--ca-file", "jetjob", "--url="+s.URL, "--token-file="+tokenFile, "job", "list")
	_, err = nats.Connect(access.URL, nats.Token(access.Token), nats.Timeout(harness.Patience))
	require.ErrorContains(t, err, "unknown authority")

	_, err = observe(t, s).Stream(t.Context(), subjects.JournalStream)
	require.NoError(t, err)

	bridgeAddress := harness.Address(t)
	bridge := harness.NewProcess(t, "jetjob-worker", append([]string{
		"xxl-job", "--app=shop", "--listen=" + bridgeAddress, "--nats-url=" + access.URL, "--nats-ca=" + a.CA,
		"--token-file=" + secretFile(t, access.Token), "--access-token-file=" + secretFile(t, "the-executors-access-token"),
	}, pair...)...)
	bridge.Start()
	harness.Await(t, "the bridge to connect", func() bool { return strings.Contains(bridge.Output(), "connected to NATS") })

	a.issue("renewed")
	for _, address := range []string{address, bridgeAddress} {
		harness.Await(t, "the renewed certificate", func() bool {
			conn, err := tls.Dial("tcp", address, &tls.Config{RootCAs: a.roots})
			require.NoError(t, err)
			defer conn.Close()
			return conn.ConnectionState().PeerCertificates[0].Subject.CommonName == "renewed"
		})
	}
	state, err := harness.Connect(t, access.URL, nats.Token(access.Token), nats.RootCAs(a.CA)).Conn().TLSConnectionState()
	require.NoError(t, err)
	assert.Equal(t, "renewed", state.PeerCertificates[0].Subject.CommonName)
}

func TestPlaintextBeyondLoopbackIsRefused(t *testing.T) {
	t.Parallel()
	const open = "0.0.0.0:99999" // no such port, so nothing listens even if the refusal is broken
	refuses(t, "--http "+open+" is beyond loopback", "jetjob-scheduler", "--data=data", "--http="+open)
	refuses(t, "--nats-listen "+open+" is beyond loopback", "jetjob-scheduler", "--data=data", "--http=127.0.0.1:0", "--nats-listen="+open)
	refuses(t, "--listen "+open+" is beyond loopback", "jetjob-worker", "xxl-job", "--app=shop", "--listen="+open, "--nats-url="+harness.Address(t))
	refuses(t, "invalid port", "jetjob-scheduler", "--data=data", "--http="+open, "--allow-plaintext")
}
