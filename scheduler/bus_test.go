package scheduler

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAddressesAreShownWithoutCredentials(t *testing.T) {
	for urls, shown := range map[string]string{
		"a:4222":                         "nats://a:4222",
		"tls://me:secret@a:4222":         "tls://a:4222",
		"nats://se/cr+et=@a":             "nats://a",
		"nats://me:12#s@cret@[::1]:4222": "nats://[::1]:4222",
		"secret@a, b, tls://me:secret@c": "nats://a,nats://b,tls://c",
	} {
		assert.Equal(t, shown, withoutCredentials(urls), urls)
	}
}

func TestAnExistingNATSDoesNotHideTheFoldersData(t *testing.T) {
	for _, folder := range []string{"jetstream", "cluster"} {
		config := Config{Data: t.TempDir(), NATSURL: "nats://127.0.0.1:1"}
		require.NoError(t, config.checkStore())
		require.NoError(t, os.Mkdir(filepath.Join(config.Data, folder), 0o700))
		assert.ErrorContains(t, config.checkStore(), folder+" holds the data of an embedded NATS")
	}
}
