package alerts_test

import (
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/test/harness"
)

func TestMailGoesOverSTARTTLSOnlyToATrustedServer(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	s, server := harness.StartScheduler(t, harness.SchedulerConfig{}), newMailServer(t, lender.TLS.Certificates...)
	require.ErrorContains(t, testMail(t, s, server.address, "", password), "unknown authority")
	require.Empty(t, server.all())

	s.Kill()
	s.Env = append(s.Env, "SSL_CERT_FILE="+authority)
	s.Start()
	require.NoError(t, testMail(t, s, server.address, "", password))
	assert.Equal(t, "[jetjob] Test of channel mail", server.all()[0].subject)
}
