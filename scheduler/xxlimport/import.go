package xxlimport

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// ActiveTag marks the jobs to resume at the cut-over: those that XXL-JOB fired, or ran as children.
const ActiveTag = "xxl-job-active"

// Imported is the content of a job file that apply takes whole, and the report on it.
type Imported struct {
	Apps   []job.AppDocument
	Jobs   []job.Spec
	Report Report
}

// Import converts a database whose admin ran in zone. It fails only if the zone is wrong.
//
// A job's name depends on nothing but its id, so a later import edits the same jobs.
func Import(db *Database, zone string, now time.Time) (*Imported, error) {
	location, err := Location(zone)
	if err != nil {
		return nil, err
	}
	finding, err := checkZone(db.Jobs, zone)
	if err != nil {
		return nil, err
	}
	var (
		out   Imported
		names map[int]string
		nodes []*node
	)
	out.Apps, out.Report.Apps, names = convertApps(db.Apps)
	byID := family{}
	for i := range db.Jobs {
		n := convert(&db.Jobs[i], names[db.Jobs[i].App], zone, now)
		byID[n.row.ID], nodes = n, append(nodes, n)
	}
	byID.link(nodes)
	addHistory(nodes, db.Scripts)
	for _, n := range nodes {
		if n.spec != nil {
			if n.row.Running && n.spec.Schedule != nil || n.spec.After != nil {
				n.spec.Tags = []string{ActiveTag}
			}
			out.Jobs = append(out.Jobs, *n.spec)
		}
		out.Report.Jobs = append(out.Report.Jobs, *n.line)
	}

	out.Report.Notes = append([]string{finding}, db.Doubts...)
	_, offset := now.In(location).Zone()
	if _, later := now.AddDate(0, 6, 0).In(location).Zone(); later != offset {
		out.Report.note("When the clocks change, a skipped time now fires after the gap, and a repeated one fires the first time.")
	}
	for _, apps := range linkedApps(nodes) {
		out.Report.note("Jobs start children across these apps, so move them together: %s.", strings.Join(apps, ", "))
	}
	if len(db.Users) > 0 {
		out.Report.note("Users are not in the file: `jetjob import xxl-job-users` adds them.")
	}
	return &out, nil
}

func convert(row *Job, app, zone string, now time.Time) *node {
	spec, line, err := row.Spec(job.Ref{App: app, Name: fmt.Sprint("job-", row.ID)}, zone, now)
	if app == "" && row.Fault == "" {
		err = fmt.Errorf("its app %d does not exist", row.App)
	}
	if err == nil {
		spec.XXLJobID, spec.Initial = row.ID, &job.Initial{Paused: true}
	}
	if err != nil || spec.Validate() != nil {
		line.Notes = nil
		line.refuse("it is left out: %v", cmp.Or(err, fmt.Errorf("the id %d is out of range", row.ID)))
		return &node{row: row, line: line}
	}
	line.Name = spec.Ref().String()
	return &node{row: row, spec: spec, line: line}
}
