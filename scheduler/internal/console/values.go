package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// localLayout is that of a browser's date and time picker.
const localLayout = "2006-01-02T15:04"

// text writes a value as parse reads it. A list or a map that its plain form would change is written as JSON.
func (f *field) text(pointer any) string {
	switch value := pointer.(type) {
	case *json.RawMessage:
		return prettyJSON(*value)
	case *time.Time:
		return value.Format(time.RFC3339Nano)
	case *[]int:
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(*value), "[]"), " ", ", ")
	case *[]string:
		text := f.joined(*value)
		return plainOrJSON(text, slices.Equal(f.items(text), *value), *value)
	case *map[string]string:
		var items []string
		for _, key := range slices.Sorted(maps.Keys(*value)) {
			items = append(items, key+"="+(*value)[key])
		}
		back, _ := f.pairs(f.joined(items))
		return plainOrJSON(f.joined(items), maps.Equal(back, *value), *value)
	}
	return fmt.Sprint(reflect.Indirect(reflect.ValueOf(pointer).Elem()).Interface())
}

func plainOrJSON(plain string, faithful bool, value any) string {
	if faithful && !strings.Contains(plain, "\r") {
		return plain
	}
	text, _ := json.Marshal(value) // it is only strings
	return string(text)
}

func (f *field) joined(items []string) string {
	if f.Control == line {
		return strings.Join(items, ", ")
	}
	return strings.Join(items, "\n")
}

func (f *field) items(text string) (items []string) {
	if json.Unmarshal([]byte(text), &items) == nil && items != nil {
		return items
	}
	items = nil
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || f.Control == line && (r == ',' || r == '，') }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (f *field) pairs(text string) (pairs map[string]string, ok bool) {
	if json.Unmarshal([]byte(text), &pairs) == nil {
		return pairs, true
	}
	pairs = map[string]string{}
	for _, item := range f.items(text) {
		key, value, found := strings.Cut(item, "=")
		if pairs[strings.TrimSpace(key)] = strings.TrimSpace(value); !found {
			return nil, false
		}
	}
	return pairs, true
}

// parse reads what was entered. If it cannot, it returns a message that says what to write.
func (v *visit) parse(f *field, text string, pointer any) (complaint string) {
	trimmed, ok := strings.TrimSpace(text), true
	switch into := pointer.(type) {
	case *bool:
		*into = trimmed == "true"
	case **bool:
		*into = new(trimmed == "true")
	case *int:
		n, err := strconv.Atoi(trimmed)
		*into, ok, complaint = n, err == nil, "ui.write_a_whole_number"
	case *[]int:
		ok, complaint = json.Unmarshal([]byte("["+strings.Join(f.items(text), ",")+"]"), into) == nil, "ui.write_whole_numbers_with"
	case **job.Duration:
		*into = new(job.Duration)
		return v.parse(f, text, *into)
	case *job.Duration:
		ok, complaint = into.UnmarshalText([]byte(trimmed)) == nil, "ui.write_number_unit_such"
	case *time.Time:
		*into, ok = readTime(trimmed, job.Schedule{Zone: v.text("schedule.zone"), Cron: v.text("schedule.cron")})
		complaint = "ui.bad_time"
	case *json.RawMessage:
		var compact bytes.Buffer
		ok, complaint = json.Compact(&compact, []byte(text)) == nil, "ui.not_valid_json_put"
		*into = compact.Bytes()
	case *[]string:
		*into = f.items(text)
	case *map[string]string:
		*into, ok = f.pairs(text)
		complaint = "ui.write_each_as_name"
	case *api.Roles:
		items, _ := json.Marshal(f.items(text)) // it is only strings
		ok, complaint = json.Unmarshal(items, into) == nil, "ui.roles_help"
	default: // a string of some kind
		if f.Control == line || f.Control == cron {
			text = trimmed
		}
		reflect.ValueOf(pointer).Elem().SetString(text)
	}
	if ok {
		return ""
	}
	return complaint
}

// readTime takes a time without an offset to be on the clock of a schedule's zone.
func readTime(text string, in job.Schedule) (time.Time, bool) {
	text = strings.Replace(text, " ", "T", 1)
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, true
	}
	for _, layout := range []string{localLayout + ":05", localLayout, time.DateOnly} {
		if reading, err := time.Parse(layout, text); err == nil {
			if t, err := schedule.Instant(in, reading); err == nil {
				return t, true
			}
			return reading, true // the zone is wrong, and that is reported with its own field
		}
	}
	return time.Time{}, false
}

// timeRange reads the since and the until of a filter, on the visitor's clock.
func (v *visit) timeRange() (since, until time.Time, err error) {
	for name, into := range map[string]*time.Time{"since": &since, "until": &until} {
		var ok bool
		if *into, ok = readTime(v.text(name), job.Schedule{Zone: v.zone.String()}); !ok && v.text(name) != "" {
			err = v.wrong(name, "ui.bad_time")
		}
	}
	return since, until, err
}
