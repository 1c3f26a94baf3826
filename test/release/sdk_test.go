package release

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/jetjob/jetjob"

// linked lists all that a pattern's packages import, however indirectly. The linter sees only direct imports.
func linked(t *testing.T, pattern string) []string {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module+"/"+pattern).Output()
	require.NoError(t, err)
	return strings.Fields(string(out))
}

func TestTheSDKLinksNoServer(t *testing.T) {
	paths := append(linked(t, "worker/..."), linked(t, "cmd/jetjob-worker")...)
	require.Contains(t, paths, "github.com/nats-io/nats.go")
	for _, path := range paths {
		assert.NotRegexp(t, `/nats-server/|^`+module+`/(scheduler|kvstore)`, path)
	}
}

func TestUsersLinkOnlyWhatTheyAskFor(t *testing.T) {
	const prometheus, otel, otelSDK, grpc = "github.com/prometheus", "go.opentelemetry.io", "go.opentelemetry.io/otel/sdk", "google.golang.org/grpc"
	for pkg, unwanted := range map[string][]string{
		"worker": {prometheus, otel}, "worker/builtin": {prometheus, otel}, "worker/workertest": {prometheus, otel},
		"worker/workerprom": {otel}, "worker/workerotel": {prometheus, otelSDK}, "scheduler/client": {prometheus, otelSDK},
		"cmd/jetjob-worker": {otel}, "cmd/jetjob": {grpc},
	} {
		for _, path := range linked(t, pkg) {
			for _, library := range unwanted {
				assert.NotContains(t, path, library, pkg)
			}
		}
	}
}
