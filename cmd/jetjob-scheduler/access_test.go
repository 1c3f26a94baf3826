package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
)

func TestTheFlagsOfSingleSignOn(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "oidc.secret")
	require.NoError(t, os.WriteFile(secret, []byte("hush\n"), 0o600))
	var flags AccessFlags
	_, err := kong.Must(&flags).Parse([]string{
		"--oidc-issuer", "https://id.example.com", "--oidc-client-id", "jetjob", "--oidc-client-secret-file", secret,
		"--oidc-role", "cn=sre,ou=teams=admin", "--oidc-role", "payments=billing:editor;payments=*:viewer",
	})
	require.NoError(t, err)
	config, err := flags.access()
	require.NoError(t, err)

	roles := func(texts ...string) api.Roles {
		grants := make(api.Roles, len(texts))
		for i, text := range texts {
			require.NoError(t, grants[i].UnmarshalText([]byte(text)))
		}
		return grants
	}
	require.Equal(t, &scheduler.SSOConfig{
		Issuer: "https://id.example.com", ClientID: "jetjob", ClientSecret: "hush", Scopes: []string{"email", "profile", "groups"}, GroupsClaim: "groups",
		Roles: map[string]api.Roles{"cn=sre,ou=teams": roles("admin"), "payments": roles("billing:editor", "*:viewer")},
	}, config.SSO)

	_, err = kong.Must(&flags).Parse([]string{"--oidc-role", "sre"})
	require.ErrorContains(t, err, "write GROUP=ROLE")
}
