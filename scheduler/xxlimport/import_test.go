package xxlimport_test

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/scheduler/placeholder"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
	"github.com/jetjob/jetjob/subjects/job"
)

type row = xxlimport.Job

const zone = "Asia/Shanghai"

var now = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

// imported numbers the rows from 1, fills in what they leave out, and checks that their file can be read.
func imported(t *testing.T, db xxlimport.Database) *xxlimport.Imported {
	db.Apps = append([]xxlimport.App{{ID: 1, Name: "a"}}, db.Apps...)
	for i := range db.Jobs {
		j := &db.Jobs[i]
		j.ID, j.App, j.Route, j.GlueType, j.Handler = i+1, cmp.Or(j.App, 1), cmp.Or(j.Route, "FIRST"), cmp.Or(j.GlueType, "BEAN"), cmp.Or(j.Handler, "h")
	}
	out, err := xxlimport.Import(&db, zone, now)
	require.NoError(t, err)
	require.Len(t, out.Report.Jobs, len(db.Jobs))
	var file bytes.Buffer
	require.NoError(t, jobfile.Write(&file, out.Jobs))
	read, err := jobfile.Read("jobs.yaml", &file)
	require.NoError(t, err)
	require.Equal(t, out.Jobs, read.Jobs)
	return out
}

func cron(text string) row { return row{ScheduleType: "CRON", ScheduleConf: text} }

func TestCronKeepsTheTimesAtWhichItReallyRan(t *testing.T) {
	for written, ran := range map[string]string{
		"0 0 9 ? * MON-FRI/2": "0 0 9 ? * MON-FRI", "0 0 9 1 JAN/3 ?": "0 0 9 1 JAN ?", "0 0 9:30 * * ?": "0 0 9 * * ?",
		"0 0 9，18 * * ?": "0 0 9 * * ?", "0 0／5 * * * ?": "0 0 * * * ?", "0 0 9 1-5W * ?": "0 0 9 1-5 * ?",
		"0 0 9 ? * 2#1,6": "0 0 9 ? * 2#1", "0 0 9 ? * monday": "0 0 9 ? * MON", "0 0 9 * * ? * x": "0 0 9 * * ? *",
		"0 /5 22-2 1,15W,L-2 1/3 ?": "", "0 0 9 ? * FRIL": "", "0 0 9 ? * L": "", "*/5 0 9 LW * ? 2027/2": "",
	} {
		out := imported(t, xxlimport.Database{Jobs: []row{cron(written)}})
		assert.Equal(t, cmp.Or(ran, written), out.Jobs[0].Schedule.Cron)
		assert.Equal(t, ran == "", out.Report.Jobs[0].Verdict == xxlimport.Same, written)
	}
}

func TestOneBadJobStopsNoOther(t *testing.T) {
	cases := []struct {
		row  row
		want string
	}{
		{cron("0 0 9 * *"), "unsupported a/job-1 its schedule"},
		{cron("0 0 0 30 2 ?"), "changed a/job-2 its schedule \"0 0 0 30 2 ?\" has no time left"},
		{row{ScheduleType: "FIX_RATE", ScheduleConf: "0"}, "unsupported a/job-3 its schedule"},
		{row{App: 9, Children: "1"}, "unsupported  it is left out: its app 9 does not exist"},
		{row{GlueType: "GLUE_RUBY"}, "unsupported  it is left out: the GLUE type"},
		{row{GlueType: "GLUE_SHELL"}, "unsupported  it is left out: script.source"},
		{row{Handler: "a:b"}, "unsupported  it is left out: handler"},
		{row{Route: "NEAREST"}, "changed a/job-8 the route"},
		{row{AlarmEmail: "a@example.com;b@example.com"}, "changed a/job-9 an alarm address"},
		{row{Retries: 9999, Timeout: -1}, "changed a/job-10 its 9999 retries"},
		{row{Title: "two\nlines", Author: strings.Repeat("组", 64)}, "changed a/job-11 its author"},
		{row{Children: "5"}, "changed a/job-12 its child 5 is left out"},
	}
	var db xxlimport.Database
	for _, c := range cases {
		db.Jobs = append(db.Jobs, c.row)
	}
	out := imported(t, db)
	for i, line := range out.Report.Jobs {
		assert.Contains(t, fmt.Sprint(line.Verdict, " ", line.Name, " ", strings.Join(line.Notes, "; ")), cases[i].want)
	}
	assert.Len(t, out.Jobs, 8)
}

func TestACycleIsCutWhereItComesBackToARunningJob(t *testing.T) {
	root, stopped := cron("0 0 9 * * ?"), cron("0 0 8 * * ?")
	root.Running, root.Children, stopped.Children = true, "1,1", "3"
	out := imported(t, xxlimport.Database{Jobs: []row{stopped, root, {Children: "2, 3"}, {}}})
	require.Equal(t, []string{"a/job-2"}, out.Jobs[0].After.Jobs)
	require.Nil(t, out.Jobs[0].Schedule, "it ran only as a child")
	require.Nil(t, out.Jobs[1].After)
	require.Equal(t, []string{"a/job-1"}, out.Jobs[2].After.Jobs)
	require.Len(t, out.Report.Jobs[2].Notes, 2)
	for i, active := range []bool{true, true, true, false} {
		require.Equal(t, active, len(out.Jobs[i].Tags) == 1, i)
	}
}

func TestAParameterArrivesByteForByte(t *testing.T) {
	param := "{ \"day\": \"{{scheduled}} {{!scheduleDate}}\", \"a\": 1.0 }\r\n<&>"
	spec := imported(t, xxlimport.Database{Jobs: []row{{Param: param}}}).Jobs[0]
	template, err := placeholder.Parse(&spec)
	require.NoError(t, err)
	require.Equal(t, param, job.Bare(template.Params(now)))
	back, _ := xxlimport.RowOf(&job.Info{Revision: job.Revision{Spec: &spec}}, &job.AppSpec{}, zone, now)
	require.Equal(t, param, back.Param)
}

func TestAppsGetDistinctNames(t *testing.T) {
	out := imported(t, xxlimport.Database{Apps: []xxlimport.App{
		{ID: 2, Name: "a"}, {ID: 3, Name: "a", Manual: true, Addresses: "h:1/, http://u:secret@h, h/" + strings.Repeat("x", job.MaxExecutorAddress)}, {ID: 4, Name: "a."}, {ID: 5, Name: "订单"},
	}})
	var names []string
	for _, line := range out.Report.Apps {
		names = append(names, line.Name)
	}
	require.Equal(t, []string{"a", "a", "a-3", "a-4", "app-5"}, names)
	require.Equal(t, []string{"http://h:1"}, out.Apps[1].Settings.Workers)
	require.NotContains(t, fmt.Sprint(out.Report), "secret")
}

func TestTheOldestScriptsGiveWayWhenTheyDoNotFit(t *testing.T) {
	db := xxlimport.Database{Jobs: []row{{GlueType: "GLUE_SHELL", GlueSource: "true"}}}
	for i := range 5 {
		db.Scripts = append(db.Scripts, xxlimport.Script{Job: 1, Remark: fmt.Sprint(i), Source: strings.Repeat("x", 400<<10)})
	}
	out := imported(t, db)
	past := out.Jobs[0].Initial.Scripts
	require.Equal(t, []string{"3", "4"}, []string{past[0].Note, past[1].Note})
	require.Contains(t, out.Report.Jobs[0].Notes[0], "3 earlier versions")
}

func TestTheZoneIsCheckedAgainstStoredTimes(t *testing.T) {
	at := func(text string, hourUTC int) row {
		r := cron(text)
		r.Running, r.NextFire = true, now.Add(time.Duration(hourUTC)*time.Hour).UnixMilli()
		return r
	}
	db := xxlimport.Database{Jobs: []row{at("0 0 9 * * ?", 1), at("0 0 10 * * ?", 2), at("0 0 11 * * ?", 7)}}
	report := imported(t, db).Report
	require.Contains(t, report.Notes[0], "fits 2 of the 3")
	require.Equal(t, xxlimport.Changed, report.Jobs[2].Verdict)
	_, err := xxlimport.Import(&db, "Asia/Tokyo", now)
	require.ErrorContains(t, err, "UTC+08:00 fits 2")
	require.Contains(t, imported(t, xxlimport.Database{Jobs: []row{at("0 * * * * ?", 1)}}).Report.Notes[0], "NOT confirmed")
}

func TestAnExportRunsOnlyWhatKeepsItsTimes(t *testing.T) {
	for schedule, want := range map[string]string{
		`cron: "30 9 * * 1-5", zone: Asia/Shanghai`: "true 0 30 9 ? * MON,TUE,WED,THU,FRI",
		`cron: "@daily", zone: Asia/Singapore`:      "true 0 0 0 * * ?",
		`cron: "*/5 * * * *"`:                       "true 0 */5 * * * ?",
		`cron: "@every 90s"`:                        "true 90",
		`at: "2030-02-03T04:05:06Z"`:                "true 6 5 12 3 2 ? 2030",
		`cron: "0 9 * * *"`:                         "false ",
		`cron: "0 9 1 * MON", zone: Asia/Shanghai`:  "false ",
		`cron: "0 0 9 1 JAN/3 ?", zone: PRC`:        "false ",
		`fixed_delay: 1m`:                           "false ",
		`every: 1h, calendar: cn`:                   "false 3600",
	} {
		file, err := jobfile.Read("", strings.NewReader("{app: a, name: j, handler: h, route: first, schedule: {"+schedule+"}}"))
		require.NoError(t, err)
		back, line := xxlimport.RowOf(&job.Info{Revision: job.Revision{Spec: &file.Jobs[0]}, NextFire: now}, &job.AppSpec{}, zone, now)
		assert.Equal(t, want, fmt.Sprint(back.Running, " ", back.ScheduleConf), schedule)
		assert.Equal(t, back.Running, line.Verdict == xxlimport.Same, schedule)
	}
}
