package httpapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func startOnOpenNATS(t *testing.T) (*site, jetstream.JetStream) {
	conn, js := natstest.Start(t)
	return start(t, scheduler.Config{NATSURL: conn.ConnectedUrl()}), js
}

// refuseWrites leaves a stream readable.
func refuseWrites(t *testing.T, js jetstream.JetStream, stream string) {
	config := must(js.Stream(t.Context(), stream))(t).CachedInfo().Config
	config.MaxMsgSize = 1
	must(js.UpdateStream(t.Context(), config))(t)
}

// With the entry sent first, there is no instant at which a crash leaves only the change.
func TestAnEntryReachesNATSBeforeItsChange(t *testing.T) {
	t.Parallel()
	s, js := startOnOpenNATS(t)
	hook := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(hook.Close)
	session := s.session("mei", "admin")
	token := must(s.IssueToken(s.ctx, api.NewToken{Name: "t", Roles: roles(t, "admin")}))(t)
	const access = "$KV." + subjects.AccessBucket
	for _, step := range []struct{ action, request, write string }{
		{"user.setup", fmt.Sprintf(`POST /sessions/setup {"secret":%q,"password":%q}`, secretOf(must(s.AddUser(s.ctx, api.NewUser{Name: "ana"}))(t).URL), password), access},
		{"user.add", `POST /users {"name":"eve","roles":["admin"]}`, access},
		{"user.change", `POST /users/ana {"roles":["admin"]}`, access},
		{"session.start", fmt.Sprintf(`POST /sessions {"user":"ana","password":%q}`, password), access},
		{"user.reset", "POST /users/ana/reset", access},
		{"user.delete", "DELETE /users/ana", access},
		{"token.create", `POST /tokens {"name":"t","roles":["admin"]}`, access},
		{"token.revoke", "DELETE /tokens/" + token.ID, access},
		{"channel.set", fmt.Sprintf(`PUT /channels/pager {"kind":"webhook","url":%q}`, hook.URL), "pager"},
		{"silence.create", `POST /silences {"for":"1h","note":"upgrade"}`, "upgrade"},
		{"run.purge", `POST /purge {"before":"2001-01-01T00:00:00Z"}`, subjects.PurgeRequests},
		{"session.end", "DELETE /sessions/current", access},
	} {
		traffic := must(js.Conn().SubscribeSync(">"))(t)
		require.NoError(t, js.Conn().Flush())
		status, body := s.ask(session, step.request)
		require.Less(t, status, 300, body)
		require.NoError(t, js.Conn().Flush())
		var seen []string
		for msg, err := traffic.NextMsg(0); err == nil; msg, err = traffic.NextMsg(0) {
			switch {
			case strings.Contains(string(msg.Data), `"`+step.action+`"`):
				seen = append(seen, "entry")
			case strings.HasPrefix(msg.Subject, step.write), step.write != access && strings.Contains(string(msg.Data), step.write):
				seen = append(seen, "change")
			}
		}
		require.Contains(t, seen, "change", step.action)
		assert.Equal(t, "entry", seen[0], step.action)
		require.NoError(t, traffic.Unsubscribe())
	}
}

func TestWithoutATrailOnlyRevocationsGoThrough(t *testing.T) {
	t.Parallel()
	s, js := startOnOpenNATS(t)
	mei, leaving := s.as(s.session("mei", "a:viewer")), s.as(s.session("leaving"))
	links := map[string]string{}
	for _, name := range []string{"invited", "promoted", "demoted", "disabled", "enabled", "deleted"} {
		links[name] = secretOf(must(s.AddUser(s.ctx, api.NewUser{Name: name, Roles: roles(t, "a:editor")}))(t).URL)
	}
	must(s.ChangeUser(s.ctx, "enabled", api.UserChange{Disabled: new(true)}))(t)
	token := must(s.IssueToken(s.ctx, api.NewToken{Name: "t", Roles: roles(t, "admin")}))(t)
	admin, viewer, first := roles(t, "admin"), roles(t, "a:viewer"), s.firstLink()
	access := must(js.Stream(s.ctx, streams.OfBucket(subjects.AccessBucket)))(t)
	before := access.CachedInfo().State.LastSeq
	refuseWrites(t, js, subjects.JournalStream)

	var requests sync.WaitGroup // at once, since each waits for a leader
	for i, grant := range []func() error{
		func() error { return errOf(s.Setup(s.ctx, api.Setup{Secret: first, User: "eve", Password: password})) },
		func() error { return errOf(s.Setup(s.ctx, api.Setup{Secret: links["invited"], Password: password})) },
		func() error { return errOf(s.SignIn(s.ctx, "mei", password)) },
		func() error {
			return errOf(mei.ChangePassword(s.ctx, api.PasswordChange{Old: password, New: password + "!"}))
		},
		func() error { return errOf(s.AddUser(s.ctx, api.NewUser{Name: "root", Roles: admin})) },
		func() error { return errOf(s.ResetUser(s.ctx, "mei")) },
		func() error { return errOf(s.ChangeUser(s.ctx, "promoted", api.UserChange{Roles: &admin})) },
		func() error { return errOf(s.ChangeUser(s.ctx, "enabled", api.UserChange{Disabled: new(false)})) },
		func() error { return errOf(s.IssueToken(s.ctx, api.NewToken{Name: "more", Roles: admin})) },
	} {
		requests.Go(func() { assert.ErrorContains(t, grant(), "the audit trail cannot be written", i) })
	}
	revocations := map[string]func() error{
		"demoted":  func() error { return errOf(s.ChangeUser(s.ctx, "demoted", api.UserChange{Roles: &viewer})) },
		"disabled": func() error { return errOf(s.ChangeUser(s.ctx, "disabled", api.UserChange{Disabled: new(true)})) },
		"deleted":  func() error { return s.DeleteUser(s.ctx, "deleted") },
		token.ID:   func() error { return s.RevokeToken(s.ctx, token.ID) },
		must(leaving.Caller(s.ctx))(t).Credential: func() error { return leaving.SignOut(s.ctx) },
	}
	for target, revoke := range revocations {
		requests.Go(func() { assert.NoError(t, revoke(), target) })
	}
	requests.Wait()

	assert.EqualValues(t, len(revocations), must(access.Info(s.ctx))(t).State.LastSeq-before, "writes to users and credentials")
	require.ErrorIs(t, errOf(s.as(token.Secret).Caller(s.ctx)), client.ErrUnauthorized)
	var logged []string
	for _, line := range s.logs.FilterMessageSnippet("missing from the audit trail").All() {
		logged = append(logged, line.ContextMap()["entry"].(job.AuditEntry).Changes[0].Target)
	}
	for target := range revocations {
		assert.Contains(t, logged, target)
	}
}

func TestAChangeThatFailsIsFollowedByAnEntryThatSaysSo(t *testing.T) {
	t.Parallel()
	s, js := startOnOpenNATS(t)
	must(s.AddUser(s.ctx, api.NewUser{Name: "mei"}))(t)
	require.ErrorIs(t, errOf(s.AddUser(s.ctx, api.NewUser{Name: "mei"})), job.ErrConflict) // it leaves no entry
	status, _ := s.ask(s.AdminToken, `PUT /channels/ops {"kind":"webhook"}`)
	require.Equal(t, http.StatusBadRequest, status)
	refuseWrites(t, js, streams.OfBucket(subjects.AccessBucket))
	require.ErrorIs(t, errOf(s.AddUser(s.ctx, api.NewUser{Name: "eve"})), job.ErrUnavailable)

	var trail []string
	for _, e := range slices.Backward(s.trail(job.AuditFilter{})) {
		trail = append(trail, e.Action+" "+e.Changes[0].Target)
	}
	assert.Equal(t, []string{"user.add mei", "channel.set ops", "channel.set.failed ops", "user.add eve", "user.add.unconfirmed eve"}, trail)
	assert.Len(t, s.trail(job.AuditFilter{Action: "user.add"}), 3)
}
