package console

import (
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/calendarfile"
	"github.com/jetjob/jetjob/subjects/job"
)

// maxFileBytes bounds an upload. It leaves room in maxFormBytes for the rest of the form.
const maxFileBytes = 2 << 20

var importForm = form{
	{Name: "calendar", Label: "ui.calendar", Help: "ui.created_or_added_to", Wide: true, Required: true},
	{Name: "file", Label: "ui.file", Help: "ui.icalendar_text_or_csv", Control: upload, Wide: true, Required: true},
	{Name: "order", Label: "ui.date_order", Wide: true, Choices: []choice{
		{"", "ui.as_the_file_shows"}, {string(calendarfile.DayFirst), "ui.day_first"}, {string(calendarfile.MonthFirst), "ui.month_first"},
	}},
	{Name: "working", Label: "ui.all_are_working_days", Control: check, Wide: true},
	{Name: "replace", Label: "ui.drop_calendars_dates", Control: check, Wide: true},
}

// importFormFor lets the visitor name the calendar if there is no name.
func importFormFor(name string) form {
	fields := slices.Clone(importForm)
	if calendar := fields.named("calendar"); name != "" {
		calendar.Value, calendar.Control = name, hidden
	}
	return fields
}

type importPreview struct {
	Days     calendarfile.Days
	Calendar job.Calendar
	Expect   int // zero for a new calendar
}

// importCalendar shows what a file would make of a calendar, and saves that when it is sent again from the preview.
func importCalendar(v *visit) (outcome, error) {
	if !v.may("administer", "") { // a preview never reaches the service's own check
		return outcome{}, job.Refuse(api.ErrForbidden, "%s", v.say("ui.importing_needs_admin"))
	}
	current, err := v.service.Calendar(v.ctx, v.who, v.text("calendar"))
	if err != nil && !errors.Is(err, job.ErrNotFound) {
		return outcome{}, err
	}
	days, err := v.readDays()
	if err != nil {
		return outcome{}, err
	}
	how := calendarfile.Import{Name: v.text("calendar"), Replace: v.form.Has("replace"), Working: v.form.Has("working")}
	calendar, days := how.Merge(current.Spec, days)
	if fault, ok := errors.AsType[*job.FieldError](calendar.Validate()); ok {
		return outcome{}, &job.FieldError{Field: "file", Message: fault.Message}
	}
	if !v.form.Has("expect") {
		return v.fragment("import-preview", importPreview{days, calendar, current.Number})
	}
	_, err = v.service.PutCalendar(v.ctx, v.who, api.PutCalendar{Spec: &calendar, Expect: int(v.number("expect"))})
	return v.doneAt("/calendars/"+calendar.Name, "ui.imported"), err
}

func (v *visit) readDays() (days calendarfile.Days, err error) {
	file, header, err := v.r.FormFile("file")
	if err != nil {
		return days, v.wrong("file", "ui.choose_file_again")
	}
	defer file.Close()
	if header.Size > maxFileBytes {
		return days, v.wrong("file", "ui.file_over_n_mib", "N", maxFileBytes>>20)
	}
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err == nil {
		days, err = calendarfile.Read(header.Filename, text, calendarfile.Options{Order: calendarfile.Order(v.text("order")), Now: v.now})
	}
	if err != nil { // the field shows the file's name
		return days, &job.FieldError{Field: "file", Message: strings.TrimPrefix(err.Error(), header.Filename+": ")}
	}
	days.LeftOut = slices.Compact(slices.Sorted(slices.Values(days.LeftOut)))
	return days, nil
}
