package httpapi_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/subjects/job"
)

func (s *site) firstLink() string {
	return secretOf(string(must(os.ReadFile(filepath.Join(s.config.Data, scheduler.SetupLinkFile)))(s.t)))
}

func TestAFreshInstallationIsClosed(t *testing.T) {
	t.Parallel()
	s, other := start(t, scheduler.Config{}), start(t, scheduler.Config{})
	s.define(spec("a/b"))
	for _, token := range []string{"", " ", other.AdminToken, other.token("admin"), other.session("root", "admin")} {
		for _, request := range []string{"GET /jobs", `POST /runs {"app":"a","job":"b"}`, "POST /apps/a/tokens"} {
			status, _ := s.ask(token, request)
			assert.Equal(t, http.StatusUnauthorized, status)
		}
	}
	require.ErrorIs(t, errOf(s.SignIn(s.ctx, "admin", "")), client.ErrUnauthorized)
	require.ErrorIs(t, errOf(s.Setup(s.ctx, api.Setup{Secret: other.firstLink(), User: "mei", Password: password})), client.ErrUnauthorized)
	assert.Empty(t, must(client.Collect(s.Runs(s.ctx, job.RunFilter{})))(t))

	first := api.Setup{Secret: s.firstLink(), User: "mei", Password: password}
	assert.Equal(t, "admin", must(s.as(must(s.Setup(s.ctx, first))(t).Token).Caller(s.ctx))(t).Roles.String())
	first.User = "eve"
	require.ErrorIs(t, errOf(s.Setup(s.ctx, first)), client.ErrUnauthorized)
	first.Secret = other.firstLink()
	require.ErrorIs(t, errOf(other.Setup(s.ctx, first)), client.ErrUnauthorized, "that installation got its administrator another way")

	s.stop()
	s.config.NATSURL = other.NATSURL
	require.ErrorContains(t, scheduler.Run(s.ctx, s.config), "holds the data of an embedded NATS")
}

func TestCredentialsWorkAndEndOnEveryNode(t *testing.T) {
	t.Parallel()
	conn, _ := natstest.Start(t)
	a, b := start(t, scheduler.Config{NATSURL: conn.ConnectedUrl()}), start(t, scheduler.Config{NATSURL: conn.ConnectedUrl()})
	session := a.session("mei", "a:editor", "b:viewer")
	issue := func() api.IssuedToken {
		return must(b.as(session).IssueToken(b.ctx, api.NewToken{Name: "ci", Roles: roles(t, "a:editor")}))(t)
	}
	revoked, kept := issue(), issue()
	onB := func(token string) string {
		caller, err := b.as(token).Caller(b.ctx)
		if err != nil {
			require.ErrorIs(t, err, client.ErrUnauthorized)
			return "refused"
		}
		return caller.Roles.String()
	}
	require.ErrorIs(t, errOf(a.as(kept.Secret).IssueToken(a.ctx, api.NewToken{Name: "more", Roles: kept.Roles})), client.ErrForbidden)
	require.ErrorIs(t, a.as(a.session("eve", "a:editor")).RevokeToken(a.ctx, kept.ID), job.ErrNotFound)

	assert.Equal(t, "a:editor", onB(revoked.Secret))
	require.NoError(t, a.RevokeToken(a.ctx, revoked.ID))
	assert.Equal(t, "refused", onB(revoked.Secret))

	assert.Equal(t, "a:editor", onB(kept.Secret))
	must(a.ChangeUser(a.ctx, "mei", api.UserChange{Roles: new(roles(t, "*:viewer"))}))(t)
	assert.Equal(t, []string{"a:viewer", "*:viewer"}, []string{onB(kept.Secret), onB(session)})

	renewed := must(a.as(session).ChangePassword(a.ctx, api.PasswordChange{Old: password, New: password + "!"}))(t)
	assert.Equal(t, []string{"refused", "*:viewer"}, []string{onB(session), onB(renewed.Token)})

	require.NoError(t, a.DeleteUser(a.ctx, "mei"))
	must(a.AddUser(a.ctx, api.NewUser{Name: "mei", Roles: roles(t, "admin")}))(t)
	assert.Equal(t, []string{"refused", "refused"}, []string{onB(kept.Secret), onB(renewed.Token)})

	assert.Equal(t, "refused", onB(must(a.IssueToken(a.ctx, api.NewToken{Name: "brief", Roles: kept.Roles, Lifetime: 1}))(t).Secret))
	assert.Equal(t, a.trail(job.AuditFilter{}), b.trail(job.AuditFilter{}))
	assert.Len(t, b.trail(job.AuditFilter{Action: "token"}), 4)
}

func TestRevokingATokenEndsItsFollowedLog(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{})
	s.define(spec("a/b"))
	revoked := make(chan struct{})
	s.work("a", func(ctx context.Context, r *run) error {
		r.Log.Info("before")
		select {
		case <-revoked:
		case <-ctx.Done():
		}
		r.Log.Info("after")
		return nil
	})
	token := must(s.IssueToken(s.ctx, api.NewToken{Name: "t", Roles: roles(t, "a:viewer")}))(t)
	for line, err := range s.as(token.Secret).Logs(s.ctx, must(s.Trigger(s.ctx, job.Trigger{App: "a", Job: "b"}))(t).ID, api.LogQuery{Follow: true}) {
		if err != nil {
			require.ErrorIs(t, err, client.ErrUnauthorized)
			return
		}
		require.Equal(t, "before", line.Text)
		require.NoError(t, s.RevokeToken(s.ctx, token.ID))
		close(revoked)
	}
	t.Fatal("the log ended without a refusal")
}

func TestBehindAProxy(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{Access: scheduler.AccessConfig{
		PublicURL: "https://ops.example.com/jetjob", TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
	}})
	s.URL += "/jetjob"
	s.session("mei")
	signIn := func(password, forwarded string) int {
		status, _ := s.ask("", fmt.Sprintf(`POST /sessions {"user":"mei","password":%q}`, password), "X-Forwarded-For", forwarded)
		return status
	}
	for i := range 5 {
		assert.Equal(t, http.StatusUnauthorized, signIn("guess", fmt.Sprintf("198.51.100.%d, 192.0.2.1", i)))
	}
	assert.Equal(t, http.StatusTooManyRequests, signIn(password, "192.0.2.1"))
	assert.Equal(t, http.StatusCreated, signIn(password, "192.0.2.2"))
	assert.Equal(t, "192.0.2.1", s.trail(job.AuditFilter{Action: "session.refuse", Who: "mei"})[0].From)
	assert.Equal(t, http.StatusRequestEntityTooLarge, signIn(strings.Repeat("x", 10<<10), "192.0.2.3"))

	assert.Regexp(t, "^https://ops.example.com/jetjob/setup#", must(s.ResetUser(s.ctx, "mei"))(t).URL)
	_, page := s.ask("", "GET /docs/")
	assert.Contains(t, page, `/jetjob/api/v1/docs/swagger-ui-bundle.js`)
	_, script := s.ask("", "GET /docs/swagger-ui-bundle.js")
	assert.Greater(t, len(script), 100_000)
}

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	provider := must(mockoidc.Run())(t)
	t.Cleanup(func() { assert.NoError(t, provider.Shutdown()) })
	s := start(t, scheduler.Config{Access: scheduler.AccessConfig{SSO: &scheduler.SSOConfig{
		Issuer: provider.Issuer(), ClientID: provider.ClientID, ClientSecret: provider.ClientSecret,
		Roles: map[string]api.Roles{"payments": roles(t, "billing:editor"), "staff": roles(t, "*:viewer")},
	}}})
	browser := &http.Client{Jar: must(cookiejar.New(nil))(t)}
	visit := func(address string) (int, string) {
		return send(t, browser, must(http.NewRequestWithContext(s.ctx, http.MethodGet, address, nil))(t))
	}
	begin := must(s.SignInMethods(s.ctx))(t).SSOURL
	signIn := func(subject, query string, groups ...string) (int, string) {
		provider.QueueUser(&mockoidc.MockUser{Subject: subject, Email: "Mei@example.com", EmailVerified: true, Groups: groups})
		return visit(begin + query)
	}
	me := func() string { _, body := visit(s.URL + api.Prefix + "/me"); return body }

	_, refusal := signIn("1", "", "visitors")
	assert.Contains(t, refusal, "none of your groups")
	assert.Empty(t, must(s.Users(s.ctx))(t))
	signIn("1", "", "payments", "staff")
	assert.Contains(t, me(), `"name":"sso:mei@example.com","roles":["*:viewer","billing:editor"]`)
	_, refusal = signIn("2", "", "staff")
	assert.Contains(t, refusal, "belongs to another account")
	_, refusal = visit(s.URL + api.SSOCallbackPath + "?code=x&state=")
	assert.Contains(t, refusal, "not begun in this browser")

	cookie := browser.Jar.Cookies(must(url.Parse(s.URL))(t))[0].String()
	for site, want := range map[string]int{"cross-site": http.StatusForbidden, "same-site": http.StatusForbidden, "same-origin": http.StatusOK} {
		status, _ := s.ask("", `POST /apply {"jobs":[{"app":"billing","name":"b","handler":"h"}]}`, "Cookie", cookie, "Sec-Fetch-Site", site)
		assert.Equal(t, want, status, site)
	}

	// A program's sign-in ends at its port, where this browser stops.
	var code string
	browser.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if code = r.URL.Query().Get("code"); r.URL.Host == "127.0.0.1:9" {
			return http.ErrUseLastResponse
		}
		return nil
	}
	verifier := oauth2.GenerateVerifier()
	signIn("1", "?port=9&challenge="+oauth2.S256ChallengeFromVerifier(verifier), "staff")
	require.ErrorIs(t, errOf(s.RedeemSSO(s.ctx, api.SSOCode{Code: code, Verifier: "stolen"})), client.ErrUnauthorized)
	session := must(s.RedeemSSO(s.ctx, api.SSOCode{Code: code, Verifier: verifier}))(t)
	require.ErrorIs(t, errOf(s.RedeemSSO(s.ctx, api.SSOCode{Code: code, Verifier: verifier})), client.ErrUnauthorized)
	assert.Equal(t, "*:viewer", must(s.as(session.Token).Caller(s.ctx))(t).Roles.String())
	assert.Contains(t, me(), `"roles":["*:viewer"]`, "the earlier session has lost the group too")
}

func TestNoSecretIsShownTwice(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{})
	s.define(spec("a/b"))
	secrets := []string{s.AdminToken, s.firstLink(), s.session("mei", "admin"), s.token("admin"), must(s.WorkerToken(s.ctx, "a"))(t).Token}
	var shown strings.Builder
	say := func(_ int, body string) { shown.WriteString(body) }
	say(s.ask("", fmt.Sprintf(`POST /sessions {"user":%q,"password":"mei"}`, password)))
	for _, secret := range secrets {
		say(s.ask(secret+"A", "GET /me"))
		say(s.ask(s.AdminToken, "DELETE /tokens/"+secret))
		say(s.ask(s.AdminToken, "DELETE /apps/a/tokens/"+secret))
	}
	for _, path := range []string{"/audit", "/users", "/tokens", "/apps/a/tokens", "/me", "/status"} {
		say(s.ask(secrets[2], "GET "+path))
	}
	s.stop()
	fmt.Fprint(&shown, s.logs.All())
	require.NoError(t, filepath.WalkDir(filepath.Join(s.config.Data, "jetstream"), func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			shown.Write(must(os.ReadFile(path))(t))
		}
		return err
	}))
	require.Contains(t, shown.String(), "argon2id", "the store was read")
	for i, secret := range append(secrets, password) {
		assert.Zero(t, strings.Count(shown.String(), secret[len(secret)-20:]), "secret %d", i)
	}
}
