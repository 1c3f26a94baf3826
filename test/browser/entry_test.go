package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/test/harness"
)

func TestSingleSignOnLeadsToTheWantedPage(t *testing.T) {
	needBrowser(t)
	t.Parallel()
	provider, err := mockoidc.Run()
	require.NoError(t, err)
	defer provider.Shutdown() //nolint:errcheck // the test is over
	secret := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(secret, []byte(provider.ClientSecret), 0o600))
	s := harness.StartScheduler(t, harness.SchedulerConfig{Flags: []string{
		"--oidc-issuer=" + provider.Issuer(), "--oidc-client-id=" + provider.ClientID, "--oidc-client-secret-file=" + secret, "--oidc-role=engineering=shop:viewer",
	}})
	b := newTab(t, s.URL)
	b.open("/runs?status=failed")
	b.click(`[href*="/signin/sso"]`)
	b.see("h1", "Runs")
	assert.Equal(t, s.URL+"/runs?status=failed", b.value("location.href"))
}

func TestTheFirstAdministratorSeesAnOutageAndItsEnd(t *testing.T) {
	needBrowser(t)
	t.Parallel()
	s := harness.StartScheduler(t, harness.SchedulerConfig{})
	link, err := os.ReadFile(filepath.Join(s.Data, "setup.link"))
	require.NoError(t, err)
	b := newTab(t, "")
	b.open(strings.TrimSpace(string(link)))
	b.fill(named("user"), "mei")
	b.fill(named("password"), password)
	b.click(".primary")
	b.see("main", "No jobs yet")

	s.Kill()
	b.see("#offline", "cannot be reached")
	s.Start()
	s.Put(script("lonely", "true"))
	b.see("#trouble", "App shop has no workers")
	assert.Equal(t, "true", b.value("document.getElementById('offline').hidden"))
}
