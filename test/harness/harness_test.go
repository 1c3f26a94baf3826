package harness_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

func TestRunLeavesNothingAfterAFailure(t *testing.T) {
	var server *harness.NATS
	passed := harness.Run(t.Context(), func(t harness.T) {
		server = harness.StartNATS(t)
		server.Freeze()
		t.FailNow()
	})
	assert.False(t, passed)
	require.NotNil(t, server)
	assert.NoDirExists(t, "/proc/"+strconv.Itoa(server.PID()))
	assert.NoDirExists(t, server.Dir)
}

func TestRunPassesWhenNothingFails(t *testing.T) {
	assert.True(t, harness.Run(t.Context(), func(t harness.T) { harness.StartNATS(t).Stop() }))
}

func TestWitnessSurvivesAWriteThatWasCutShort(t *testing.T) {
	dir := t.TempDir()
	lines := `{"call":"A","run":1}
{"call":"A","run":1,"en{"call":"B","run":2}
{"call":"B","run":2,"failed":true}
{"call":"C","ru`
	require.NoError(t, os.WriteFile(filepath.Join(dir, witness.File), []byte(lines), 0o600))
	executions, err := witness.Read(dir)
	require.NoError(t, err)
	assert.Equal(t, []witness.Execution{{Run: 1}, {Run: 2, Failed: true}}, executions)
}
