package builtin_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/builtin"
	"github.com/jetjob/jetjob/worker/workertest"
)

func TestAScriptGetsItsItemOrItsParentsOutputs(t *testing.T) {
	attempt := workertest.Attempt{
		Action:  shell(`echo "item=$JETJOB_ITEM"; [ -z "$JETJOB_PARENTS_FILE" ] || cat "$JETJOB_PARENTS_FILE"`),
		Parents: []workertest.Parent{{Job: "a/x", Outputs: []any{"<\n>", nil}}},
	}
	require.Equal(t, `item=
{"job":"a/x","run":1001,"shard":0,"status":"succeeded","output":"<\n>"}
{"job":"a/x","run":1001,"shard":1,"status":"succeeded"}
`, run(t.Context(), t, builtin.Config{}, attempt).Text(subjects.LevelStdout))

	attempt.Item = "$(eu) west"
	require.Equal(t, "item=$(eu) west\n", run(t.Context(), t, builtin.Config{}, attempt).Text(subjects.LevelStdout))
}

func TestACallGetsItsItem(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "header=%s body=%s", r.Header.Get("Jetjob-Item"), body)
	}))
	defer server.Close()
	for body, want := range map[string]string{"": `header= body={"item":"é +","params":7}`, "own": "header=%22%C3%A9%20%2B%22 body=own"} {
		outcome := run(t.Context(), t, builtin.Config{AllowHosts: []string{server.Listener.Addr().String()}}, workertest.Attempt{
			Action: &subjects.Action{HTTP: &job.HTTPCall{URL: server.URL, Body: body}}, Params: 7, Item: "é +",
		})
		require.Equal(t, want+"\n", outcome.Text(subjects.LevelStdout))
	}
}
