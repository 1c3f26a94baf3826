package core_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

func TestAnAppsWorkersAreBounded(t *testing.T) {
	r := newRig(t)
	r.apply("app: a", "app: b")
	for app, sent := range map[string]int{"a": 10_050, "b": 1} {
		for i := range sent {
			r.node.leader.Heartbeat(r.now, core.Address{App: app, Worker: fmt.Sprint("w", i)}, &subjects.Heartbeat{Slots: 1})
		}
		known, err := r.node.leader.Workers(r.now, app)
		require.NoError(t, err)
		require.Equal(t, min(sent, 10_000), len(known)) //nolint:testifylint // Len would print them all
	}
}
