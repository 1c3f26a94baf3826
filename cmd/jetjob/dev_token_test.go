//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/client"
)

func TestDevKeepsOneWorkerTokenBesideTheUsers(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	start := func() (*devProcess, *client.Client) {
		d := startDev(t, "--no-samples", "--data", data)
		c, err := client.New(client.Config{
			URL: strings.TrimPrefix(d.exports[0], "JETJOB_URL="), Token: strings.TrimPrefix(d.exports[1], "JETJOB_TOKEN="),
		})
		require.NoError(t, err)
		t.Cleanup(c.Close)
		return d, c
	}
	ids := func(c *client.Client) (ids []string) {
		tokens, err := c.WorkerTokens(t.Context(), sampleApp)
		require.NoError(t, err)
		for _, token := range tokens {
			ids = append(ids, token.ID)
		}
		return ids
	}

	d, c := start()
	users, err := c.WorkerToken(t.Context(), sampleApp)
	require.NoError(t, err)
	require.NoError(t, d.cmd.Process.Kill())
	require.Error(t, d.cmd.Wait())

	d, c = start()
	defer d.stop(t)
	require.Len(t, ids(c), 2)
	require.Contains(t, ids(c), users.ID)
}
