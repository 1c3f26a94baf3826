package browser

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func TestSingleSignOnExplainsAFailureAndLeadsToTheWantedPage(t *testing.T) {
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
	provider.QueueUser(&mockoidc.MockUser{Subject: "guest", Groups: []string{"visitors"}})
	b.click("[name=language]")
	b.see("h1", "登录")
	b.click(`[href*="/signin/sso"]`)
	b.see("[role=alert]", "单点登录失败")
	assert.NotContains(t, b.value("document.querySelector('main').innerText"), "none of your groups")
	assert.Equal(t, s.URL+api.SignInPath, b.value("location.href"), "the reason is not in the address")
	b.inspect(api.SignInPath, "light")

	b.click(`[href*="/signin/sso"]`)
	b.see("h1", "运行")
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

func TestAViewerSignsInAndIsRefused(t *testing.T) {
	s := newSite(t)
	s.Put(script("ours", "true"), &job.Spec{App: "vault", Name: "theirs", Handler: "h"})
	admin := s.admin()
	admin.open("/users")
	admin.click("[data-open=new-user]")
	admin.fill("#new-user [name=name]", "vera")
	admin.fill("#new-user [name=roles]", "shop:viewer")
	admin.click("#new-user .primary")
	admin.see("#new-user pre", api.SetupPath)

	b := newTab(t, "")
	b.open(admin.value("document.querySelector('#new-user pre').textContent"))
	b.fill(named("password"), password)
	b.click(".primary")
	b.click(`[formaction$="/signout"]`)
	b.see("h1", "Sign in")

	b.base = s.base
	b.open("/jobs?state=active")
	b.fill(named("user"), "vera")
	b.fill(named("password"), "not the password")
	b.click(".primary")
	b.see(".complaint", "is wrong")
	b.fill(named("password"), password)
	b.click(".primary")
	b.see(".jobs", "ours")
	assert.Equal(t, s.base+"/jobs?state=active", b.value("location.href"))
	assert.NotContains(t, b.value("document.body.innerHTML"), "vault")
	assert.Equal(t, "0", b.count(`main [href$="/new"], .bulk, .switch:enabled, nav [href$="/users"]`))

	b.await("(e => (e.disabled = false, e.click(), true))(document.querySelector('.switch'))")
	b.toasted("Your role does not allow this")
	for _, path := range []string{"/jobs/shop/ours/edit", "/jobs/new", "/jobs/vault/theirs", "/users", "/audit"} {
		b.open(path)
		b.see("h1", "Your role does not allow this")
	}
	b.value("fetch(%s, {method: 'POST'}).then(answer => window.importStatus = answer.status)", s.base+"/calendars/import")
	b.await("window.importStatus === 403")
	status, _ := s.request(http.MethodPost, "/jobs/shop/ours/pause", http.Header{"Sec-Fetch-Site": {"cross-site"}})
	assert.Equal(t, http.StatusForbidden, status)
	assert.False(t, s.job("ours").Paused)
}
