// Package source reads an XXL-JOB database of version 2.1 to 3.5, from a dump or from a server.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jetjob/jetjob/scheduler/xxlimport"
)

// The tables that are read.
const (
	appTable    = "xxl_job_group"
	jobTable    = "xxl_job_info"
	scriptTable = "xxl_job_logglue"
	userTable   = "xxl_job_user"
)

// needed holds the columns without which a table makes no sense.
var needed = map[string][]string{
	appTable:    {"id", "app_name"},
	jobTable:    {"id", "job_group", "glue_type", "executor_handler"},
	scriptTable: {"id", "job_id", "glue_source"},
	userTable:   {"id", "username", "role"},
}

// row holds values by the names of their columns, in lower case. NULL is empty.
type row map[string]string

// table holds rows by their ids.
type table struct {
	name    string
	columns []string
	rows    map[int]row
}

func newTable(name string, columns []string) *table {
	return &table{name: name, columns: columns, rows: map[int]row{}}
}

// add lets a row replace an earlier one of its id, as the server would on REPLACE.
func (t *table) add(columns, values []string) error {
	if len(columns) != len(values) {
		return fmt.Errorf("a row of %s has %d values for %d columns: dump the database again", t.name, len(values), len(columns))
	}
	r := row{}
	for i, column := range columns {
		r[strings.ToLower(column)] = values[i]
	}
	for _, column := range needed[t.name] {
		if _, ok := r[column]; !ok {
			return fmt.Errorf("%s has no column %s, so it is not a table of XXL-JOB 2.1 to 3.5", t.name, column)
		}
	}
	id, err := strconv.Atoi(strings.TrimSpace(r["id"]))
	if err != nil {
		return fmt.Errorf("a row of %s has the id %.20q, which is no number: dump the database again", t.name, r["id"])
	}
	t.rows[id] = r
	return nil
}

// tables are those of one database.
type tables map[string]*table

var errNoTables = errors.New("it has no table " + jobTable + ", so it is not the database of XXL-JOB 2.1 to 3.5, or not as SQL")

func (ts tables) database() (*xxlimport.Database, error) {
	if ts[jobTable] == nil {
		return nil, errNoTables
	}
	if ts[appTable] == nil {
		return nil, errors.New("it has no table " + appTable + ", which names the apps: include it")
	}
	db := &xxlimport.Database{
		Apps: convert(ts[appTable], row.app), Jobs: convert(ts[jobTable], row.job),
		Scripts: convert(ts[scriptTable], row.script), Users: convert(ts[userTable], row.user),
	}
	if ts[scriptTable] == nil {
		db.Doubts = append(db.Doubts, "There is no table "+scriptTable+", so scripts come without their history.")
	}
	return db, nil
}

func convert[T any](t *table, one func(row, int) T) (all []T) {
	if t != nil {
		for _, id := range slices.Sorted(maps.Keys(t.rows)) {
			all = append(all, one(t.rows[id], id))
		}
	}
	return all
}

func (r row) number(column string) (int64, error) {
	return strconv.ParseInt(cmp.Or(strings.TrimSpace(r[column]), "0"), 10, 64)
}

func (r row) app(id int) xxlimport.App {
	kind, _ := r.number("address_type")
	return xxlimport.App{ID: id, Name: r["app_name"], Title: cmp.Or(r["title"], r["name"]), Manual: kind != 0, Addresses: r["address_list"]}
}

func (r row) job(id int) xxlimport.Job {
	var fault string
	number := func(column string) int64 {
		n, err := r.number(column)
		if err != nil {
			fault = fmt.Sprintf("its %s is %.20q, which is no whole number", column, r[column])
		}
		return n
	}
	j := xxlimport.Job{
		ID: id, App: int(number("job_group")), Title: cmp.Or(r["job_desc"], r["name"]), Author: r["author"], AlarmEmail: r["alarm_email"],
		ScheduleType: r["schedule_type"], ScheduleConf: r["schedule_conf"], Misfire: r["misfire_strategy"],
		Route: r["executor_route_strategy"], Block: r["executor_block_strategy"], Handler: r["executor_handler"], Param: r["executor_param"],
		Timeout: int(number("executor_timeout")), Retries: int(number("executor_fail_retry_count")),
		GlueType: r["glue_type"], GlueSource: r["glue_source"], GlueRemark: r["glue_remark"], GlueSavedAt: r["glue_updatetime"],
		Children: r["child_jobid"], Running: number("trigger_status") == 1, NextFire: number("trigger_next_time"),
	}
	if _, upgraded := r["schedule_type"]; !upgraded && r["job_cron"] != "" {
		j.ScheduleType, j.ScheduleConf = xxlimport.Cron, r["job_cron"]
	}
	j.Fault = fault
	return j
}

func (r row) script(id int) xxlimport.Script {
	job, _ := r.number("job_id")
	return xxlimport.Script{ID: id, Job: int(job), Source: r["glue_source"], Remark: r["glue_remark"], SavedAt: r["add_time"]}
}

func (r row) user(id int) xxlimport.User {
	role, _ := r.number("role")
	return xxlimport.User{ID: id, Name: r["username"], Admin: role == 1, Apps: r["permission"]}
}
