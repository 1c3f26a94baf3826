package release

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The linter sees only direct imports.
func TestTheSDKLinksNoServer(t *testing.T) {
	const module = "github.com/jetjob/jetjob"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module+"/worker/...", module+"/cmd/jetjob-worker").Output()
	require.NoError(t, err)
	linked := strings.Fields(string(out))
	require.Contains(t, linked, "github.com/nats-io/nats.go")
	for _, path := range linked {
		assert.NotRegexp(t, `/nats-server/|^`+module+`/(scheduler|kvstore)`, path)
	}
}
