package jobfile

import (
	"fmt"
	"io"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// isCalendar tells a calendar from a job, also from one that has its calendar in the wrong place.
func isCalendar(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && hasKey(node, "calendar") && !hasKey(node, "app") && !hasKey(node, mergeKey)
}

func (f *File) readCalendar(d *decoder, node *yaml.Node) error {
	d.jobLeft, d.places = jobAllowance, places{{line: node.Line}}
	var calendar job.Calendar
	err := d.value(node, "", reflect.ValueOf(&calendar).Elem())
	if err == nil {
		_, err = schedule.NewCalendar(calendar)
	}
	if err == nil && slices.ContainsFunc(f.Calendars, func(c job.Calendar) bool { return c.Name == calendar.Name }) {
		err = &job.FieldError{Field: "calendar", Message: calendar.Name + " is already defined in this file: rename or remove one of them"}
	}
	if err == nil && len(f.Calendars) == job.MaxCalendars {
		err = &job.FieldError{Field: "calendar", Message: fmt.Sprintf("is past the limit of %d calendars: remove some", job.MaxCalendars)}
	}
	if err != nil {
		return d.places.place(err)
	}
	calendar.Normalize()
	f.Calendars = append(f.Calendars, calendar)
	return nil
}

// WriteCalendar writes a calendar, normalized, as a YAML document with each date on a line of its own.
func WriteCalendar(w io.Writer, calendar job.Calendar) error {
	calendar.Normalize()
	root, err := nodeOf(calendar)
	if err != nil {
		return err
	}
	tidy(root)
	for pair := range slices.Chunk(root.Content, 2) {
		if pair[0].Value == "exclude" || pair[0].Value == "working" {
			pair[1].Style = 0
		}
	}
	return dump(w, root)
}
