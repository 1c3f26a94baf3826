package auth_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestTheAdminTokenIsMadeOnceAndKeptPrivate(t *testing.T) {
	dir := t.TempDir()
	first, err := auth.AdminToken(dir)
	require.NoError(t, err)
	again, err := auth.AdminToken(dir)
	require.NoError(t, err)
	elsewhere, err := auth.AdminToken(t.TempDir())
	require.NoError(t, err)

	assert.Equal(t, first, again)
	assert.NotEqual(t, first, elsewhere)
	info, err := os.Stat(filepath.Join(dir, auth.AdminTokenFile))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

func TestAnOperatorMayWriteTheAdminToken(t *testing.T) {
	const good = "0123456789abcdef"
	for content, ok := range map[string]bool{good: true, good + "\n": true, "\ufeff" + good + "\r\n": true, "": false, "short": false, good + " more": false} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, auth.AdminTokenFile), []byte(content), 0o600))
		token, err := auth.AdminToken(dir)
		if ok {
			require.NoError(t, err)
			assert.Equal(t, good, token)
		} else {
			require.ErrorContains(t, err, "to get a new one")
		}
	}
}

func TestEqual(t *testing.T) {
	assert.True(t, auth.Equal("secret", "secret"))
	assert.False(t, auth.Equal("secret", "secre"))
	assert.False(t, auth.Equal("", ""))
}

func TestWorkerTokens(t *testing.T) {
	_, js := natstest.Start(t)
	tokens, err := auth.NewTokens(t.Context(), js)
	require.NoError(t, err)
	bucket, err := js.KeyValue(t.Context(), subjects.TokenBucket)
	require.NoError(t, err)

	apps := []string{"billing", "billing", "shop"}
	var issued []string
	for _, app := range apps {
		token, err := tokens.IssueWorker(t.Context(), app, "admin", auth.Unwitnessed)
		require.NoError(t, err)
		issued = append(issued, token)
	}
	split := strings.LastIndex(issued[0], "_")
	for i, token := range issued {
		identity, err := tokens.Verify(t.Context(), token)
		require.NoError(t, err)
		assert.Equal(t, apps[i], identity.App)
		stored, err := bucket.Get(t.Context(), identity.TokenID)
		require.NoError(t, err)
		assert.NotContains(t, string(stored.Value()), token[split+1:])
	}

	for _, wrong := range []string{"", "jjw_>_x", issued[0] + "\n", issued[2][:split] + issued[0][split:], "jjw_AAAAAAAAAAAA" + issued[0][split:]} {
		_, err := tokens.Verify(t.Context(), wrong)
		require.ErrorIs(t, err, auth.ErrUnknownToken)
	}
	_, err = tokens.IssueWorker(t.Context(), "*", "admin", auth.Unwitnessed)
	require.ErrorIs(t, err, job.ErrInvalid)
}
