//go:build unix

package main

import (
	"bufio"
	"context"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
)

func TestLoginBySingleSignOn(t *testing.T) {
	t.Parallel()
	provider, err := mockoidc.Run()
	require.NoError(t, err)
	defer provider.Shutdown() //nolint:errcheck // the test is over
	ready, stopped := make(chan scheduler.Ready, 1), make(chan error, 1)
	ctx, stop := context.WithCancel(t.Context())
	defer func() { stop(); require.NoError(t, <-stopped) }()
	go func() {
		defer close(ready)
		stopped <- scheduler.Run(ctx, scheduler.Config{
			Data: t.TempDir(), HTTP: "127.0.0.1:0", NATSListen: "127.0.0.1:0", OnReady: func(r scheduler.Ready) { ready <- r },
			Access: scheduler.AccessConfig{SSO: &scheduler.SSOConfig{
				Issuer: provider.Issuer(), ClientID: provider.ClientID, ClientSecret: provider.ClientSecret,
				Roles: map[string]api.Roles{"engineering": {{App: "billing", Role: api.Editor}}},
			}},
		})
	}()
	address, saved := (<-ready).URL, filepath.Join(t.TempDir(), "logins.json")
	require.NotEmpty(t, address)

	login := exec.CommandContext(ctx, "jetjob", "login", address, "--login-file", saved)
	notes, err := login.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, login.Start())
	page := "http://" + (&devProcess{out: bufio.NewReader(notes)}).await(t, "http://")
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	response, err := (&http.Client{Jar: jar}).Get(page)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.NoError(t, login.Wait())

	me, err := exec.CommandContext(ctx, "jetjob", "whoami", "--login-file", saved, "--url", address).CombinedOutput()
	require.NoError(t, err, string(me))
	require.Regexp(t, `Name +sso:\S+\nRoles +billing:editor`, string(me))
	info, err := os.Stat(saved)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}
