package xxlimport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jetjob/jetjob/subjects/job"
)

// Admin describes an installation of XXL-JOB.
type Admin struct {
	Version Version
	Zone    string
}

// Export gives the SQL that writes the chosen jobs, and their apps, into the tables of an admin:
// over the rows that have their ids, in one transaction. It needs all jobs, to find children.
func Export(to Admin, apps []job.AppInfo, jobs []job.Info, chosen func(job.Ref) bool, now time.Time) (sql string, report Report, err error) {
	if _, err := Location(to.Zone); err != nil {
		return "", report, err
	}
	out := &script{}
	// Strict mode makes a value that does not fit an error, and naming the mode turns backslash escapes on.
	out.WriteString("SET NAMES utf8mb4;\nSET SESSION sql_mode = 'STRICT_ALL_TABLES';\nSTART TRANSACTION;\n")
	children, owners := ChildLists(jobs), map[int]job.Ref{}
	for _, app := range apps {
		written := false
		for i := range jobs {
			info := &jobs[i]
			if info.App != app.Name || !chosen(info.Spec.Ref()) {
				continue
			}
			if !written {
				written, report.Apps = true, append(report.Apps, to.writeApp(out, &app.AppSpec))
			}
			row, line := RowOf(info, &app.AppSpec, to.Zone, now)
			row.Children = children[line.Name]
			reason := to.fit(&row, line)
			if other, taken := owners[row.ID]; taken {
				reason = fmt.Sprintf("%s has the same id", other)
			}
			if reason == "" {
				owners[row.ID] = info.Spec.Ref()
				to.writeJob(out, &row)
			} else {
				line.Notes = nil
				line.refuse("it is left out: %s", reason)
			}
			report.Jobs = append(report.Jobs, *line)
		}
	}
	out.WriteString("COMMIT;\n")
	return out.String(), report, nil
}

// fit makes a row suit the admin's tables, or says why it cannot.
func (a Admin) fit(row *Job, line *Line) (reason string) {
	maxParam := 512
	if a.Version >= 304 {
		maxParam = 16_000 // what a text column holds of any characters
	}
	switch length := utf8.RuneCountInString; {
	case row.GlueType == Bean && row.Handler == "":
		return "XXL-JOB runs handlers and scripts, not commands or HTTP calls"
	case row.GlueType == langs.theirs(job.LangPython2) && a.Version < 302:
		return "XXL-JOB has no Python 2 type before 3.2"
	case length(row.Param) > maxParam:
		return fmt.Sprintf("its params are over %d characters", maxParam)
	case length(row.Children) > 255, length(row.AlarmEmail) > 255, length(row.ScheduleConf) > 128:
		return "its children or alarm addresses are over 255 characters, or its cron expression is over 128"
	}
	row.Title, row.Author = shorten(row.Title, 255, "title", line), shorten(row.Author, 64, "owner", line)
	row.GlueRemark = fmt.Sprintf("%.128s", row.GlueRemark)
	if a.Version >= 203 {
		return ""
	}
	if row.ScheduleType == FixedRate {
		line.refuse("XXL-JOB has no fixed rate before 2.3, so it is stopped")
	} else if row.ScheduleType == Cron && row.Misfire != misfires.theirs(job.MisfireSkip) {
		line.change("XXL-JOB skips misfires before 2.3")
	}
	if row.ScheduleType != Cron {
		row.ScheduleConf, row.Running, row.NextFire = "0 0 0 1 1 ? 2099", false, 0 // it needs some expression
	}
	return ""
}

func shorten(text string, width int, what string, line *Line) string {
	if utf8.RuneCountInString(text) > width {
		line.change("its %s is cut to %d characters", what, width)
	}
	return fmt.Sprintf("%.*s", width, text)
}

// since picks by the admin's version.
func since[T any](a Admin, version Version, then, before T) T {
	if a.Version >= version {
		return then
	}
	return before
}

// writeApp leaves the app's id in @app.
func (a Admin) writeApp(out *script, spec *job.AppSpec) Line {
	app := AppOf(spec)
	line := Line{ID: spec.XXLJobID, Name: spec.Name, Title: spec.Title, Verdict: Same}
	if spec.MaxRunning != 0 || len(Items(app.Addresses)) < len(spec.Workers) {
		line.change("XXL-JOB has nothing for max_running, or for pinned workers that are not addresses")
	}
	if alerts := *cmp.Or(spec.Alerts, &job.Alerts{}); len(alerts.Channels) > 0 {
		line.change("XXL-JOB has no alert channels")
	}
	id := number(app.ID)
	if spec.XXLJobID == 0 {
		fmt.Fprintf(out, "SET @app = (SELECT MIN(id) FROM xxl_job_group WHERE app_name = %s);\n", text(app.Name))
		id = "@app"
	}
	columns := []column{
		{"id", id}, {"app_name", text(app.Name)}, {"address_type", flag(app.Manual)},
		{since(a, 305, "name", "title"), text(shorten(cmp.Or(spec.Title, fmt.Sprintf("%.12s", app.Title)), since(a, 304, 64, 12), "title", &line))},
	}
	if app.Manual {
		columns = append(columns, column{"address_list", text(app.Addresses)})
	}
	out.upsert("xxl_job_group", columns)
	fmt.Fprintf(out, "SET @app = COALESCE(%s, LAST_INSERT_ID());\n", id)
	return line
}

func (a Admin) writeJob(out *script, j *Job) {
	times := []column{{"schedule_type", text(j.ScheduleType)}, {"schedule_conf", text(j.ScheduleConf)}, {"misfire_strategy", text(j.Misfire)}}
	out.upsert("xxl_job_info", slices.Concat([]column{
		{"id", number(j.ID)}, {"job_group", "@app"}, {since(a, 305, "name", "job_desc"), text(j.Title)},
		{"author", text(j.Author)}, {"alarm_email", text(j.AlarmEmail)},
		{"executor_route_strategy", text(j.Route)}, {"executor_block_strategy", text(j.Block)},
		{"executor_handler", text(j.Handler)}, {"executor_param", text(j.Param)},
		{"executor_timeout", number(j.Timeout)}, {"executor_fail_retry_count", number(j.Retries)},
		{"glue_type", text(j.GlueType)}, {"glue_source", text(j.GlueSource)}, {"glue_remark", text(j.GlueRemark)},
		{"glue_updatetime", "NOW()"}, // or executors would go on with the script that they have
		{"child_jobid", text(j.Children)}, {"trigger_status", flag(j.Running)}, {"trigger_next_time", number(j.NextFire)},
		{"update_time", "NOW()"},
	}, since(a, 203, times, []column{{"job_cron", text(j.ScheduleConf)}})))
}

// script is SQL for MySQL and MariaDB.
type script struct{ strings.Builder }

// column has its value as SQL.
type column struct{ name, value string }

// upsert keeps the columns that it does not name. The first is the key.
func (s *script) upsert(table string, columns []column) {
	var names, values, updates []string
	for _, c := range columns {
		names, values = append(names, "`"+c.name+"`"), append(values, c.value)
		updates = append(updates, fmt.Sprintf("`%s` = VALUES(`%[1]s`)", c.name))
	}
	fmt.Fprintf(s, "INSERT INTO %s (%s)\n  VALUES (%s)\n  ON DUPLICATE KEY UPDATE %s;\n",
		table, strings.Join(names, ", "), strings.Join(values, ", "), strings.Join(updates[1:], ", "))
}

var escapes = strings.NewReplacer(`\`, `\\`, `'`, `''`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// text writes in hexadecimal what a client or a terminal might act on.
func text(value string) string {
	if escaped := escapes.Replace(value); oneLine(escaped) == strings.TrimSpace(escaped) {
		return "'" + escaped + "'"
	}
	return fmt.Sprintf("_utf8mb4 0x%x", value)
}

func number[N int | int64](n N) string { return fmt.Sprint(n) }

func flag(set bool) string {
	if set {
		return "1"
	}
	return "0"
}
