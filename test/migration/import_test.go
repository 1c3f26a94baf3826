//go:build unix

package migration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
	"github.com/jetjob/jetjob/scheduler/xxlimport/source"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

const zoneFlag = "--zone=Asia/Shanghai"

var versions = []string{"2.4", "3.4"}

// sample has its years that are yet to come extended, so that no test depends on today's date.
func sample(t *testing.T, version string) string {
	data, err := os.ReadFile("../../scheduler/xxlimport/testdata/xxl-job-" + version + "-sample.sql")
	require.NoError(t, err)
	return strings.Replace(string(data), "2027-2035", "2027-2099", 1)
}

func jetjob(t *testing.T, s *harness.Scheduler, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), harness.Binary(t, "jetjob"), args...)
	if cmd.Env = []string{"GORACE=atexit_sleep_ms=0"}; s != nil {
		cmd.Env = append(cmd.Env, "JETJOB_URL="+s.URL, "JETJOB_TOKEN="+s.Token)
	}
	return cmd
}

func output(t *testing.T, cmd *exec.Cmd, input string) (stdout, stderr string) {
	t.Helper()
	var out, notes strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &notes
	require.NoError(t, cmd.Run(), "%s: %s", cmd, &notes)
	return out.String(), notes.String()
}

func importOf(t *testing.T, dump string) string {
	file, _ := output(t, jetjob(t, nil, "import", "xxl-job", "-", zoneFlag), dump)
	return file
}

func jobsByID(t *testing.T, s *harness.Scheduler) map[int]job.Info {
	jobs, err := client.Collect(s.Client.Jobs(t.Context(), ""))
	require.NoError(t, err)
	byID := map[int]job.Info{}
	for _, info := range jobs {
		byID[xxlimport.IDOf(&info)] = info
	}
	return byID
}

func TestTheSamplesFireAtTheTimesThatXXLJobStored(t *testing.T) {
	dumpedAt := time.Date(2026, time.December, 30, 2, 20, 7, 0, time.UTC)
	for version, running := range map[string]int{"2.4": 17, "3.4": 16} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s, file := harness.StartScheduler(t, harness.SchedulerConfig{}), importOf(t, sample(t, version))
			s.Apply(file)
			for _, info := range jobsByID(t, s) {
				require.True(t, info.Paused, info.Name)
			}
			s.CLI("job", "resume", "--force", "--tag", xxlimport.ActiveTag)
			s.Apply(file)
			output(t, jetjob(t, s, "diff", "--exit-code", "-f", "-"), file)

			db, err := source.Dump(t.Context(), strings.NewReader(sample(t, version)), "")
			require.NoError(t, err)
			jobs, checked := jobsByID(t, s), 0
			require.Len(t, jobs, 25)
			for _, row := range db.Jobs {
				info := jobs[row.ID]
				require.Equal(t, row.Running, !info.NextFire.IsZero(), info.Name)
				require.Equal(t, row.Running || info.Spec.After != nil, !info.Paused, info.Name)
				if row.Running {
					fires, err := schedule.Compile(*info.Spec.Schedule, time.Now())
					require.NoError(t, err)
					require.Equal(t, row.NextFire, fires.Next(dumpedAt).UnixMilli(), info.Name)
					require.True(t, fires.Next(info.NextFire.Add(-time.Millisecond)).Equal(info.NextFire), info.Name)
					checked++
				}
			}
			require.Equal(t, running, checked)
		})
	}
}

func TestScriptsAppsAndUsersArrive(t *testing.T) {
	t.Parallel()
	s, dump := harness.StartScheduler(t, harness.SchedulerConfig{}), sample(t, "3.4")
	s.Apply(importOf(t, dump))
	revisions, err := s.Client.Revisions(t.Context(), job.Ref{App: "data-platform", Name: "job-131"})
	require.NoError(t, err)
	require.Len(t, revisions, 3)
	require.Equal(t, "2025-11-18 22:18:04: first version", revisions[2].Note)
	require.Equal(t, "import sys\nprint(\"extract\", sys.argv[1])\n", revisions[2].Spec.Script.Source)
	app, err := s.Client.App(t.Context(), "data-platform")
	require.NoError(t, err)
	require.Equal(t, "数据平台 [http://etl-1.example.com:9999 https://etl-2.example.com/executor]", fmt.Sprint(app.Title, " ", app.Workers))

	var users []struct {
		Name  string
		Roles api.Roles
		Link  *api.Link
	}
	printed, _ := output(t, jetjob(t, s, "import", "xxl-job-users", "-", "-o", "json"), dump)
	require.NoError(t, json.Unmarshal([]byte(printed), &users))
	require.Nil(t, users[0].Link, "admin is no user's name")
	require.Equal(t, "crm-sync:editor,data-platform:editor", users[2].Roles.String())
	_, err = s.Client.SignIn(t.Context(), "data.eng", "data.eng-sample-pw")
	require.ErrorIs(t, err, api.ErrUnauthorized)
	_, secret, _ := strings.Cut(users[2].Link.URL, "#")
	_, err = s.Client.Setup(t.Context(), api.Setup{Secret: secret, Password: "correct horse battery"})
	require.NoError(t, err)
	again, _ := output(t, jetjob(t, s, "import", "xxl-job-users", "-"), dump)
	require.Equal(t, 4, strings.Count(again, "not added"))
}
