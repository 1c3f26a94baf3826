package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/client"
)

// `user password` keeps its new session under the address that client leaves behind.
func TestATokenNeverTakesTheAddressOfASavedLogin(t *testing.T) {
	g := grammar{TokenFile: filepath.Join(t.TempDir(), "token"), LoginFile: filepath.Join(t.TempDir(), "logins.json")}
	require.NoError(t, os.WriteFile(g.TokenFile, []byte("jjt_token"), 0o600))
	saved, err := g.readLogins()
	require.NoError(t, err)
	require.NoError(t, saved.keep("https://other.example.com", "jjs_session"))

	c, err := g.client()
	require.NoError(t, err)
	defer c.Close()
	require.Equal(t, client.DefaultURL, g.URL)
}
