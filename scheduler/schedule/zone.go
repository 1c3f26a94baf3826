package schedule

import (
	"fmt"
	"regexp"
	"sort"
	"time"
	_ "time/tzdata" // zones must not depend on what the host has installed

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/jetjob/jetjob/subjects/job"
)

// The bounds of the years that cron expressions match in Unix seconds, with a day to spare for any zone's offset.
var (
	dawn    = monthStart(job.FirstYear, time.January) - secondsPerDay
	horizon = monthStart(job.LastYear+1, time.January) + secondsPerDay
)

// zone is a time zone with its clock changes laid out for quick search.
type zone struct {
	location *time.Location
	periods  []period // adjoining, from dawn to horizon
}

// period is a stretch of Unix seconds, [start, end), with one offset from UTC.
type period struct {
	start, end     int64
	offset, before int64 // before is the offset of the previous period
}

// zoneName is the form of IANA names. It keeps out the host's own files, such as "localtime".
var zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,31}(/[A-Z][\w+-]{0,31}){0,2}$`)

// zones has room for every zone there is. New fails only for a size below one.
var zones, _ = lru.New[string, *zone](1024)

func loadZone(name string) (*zone, error) {
	if name == "" {
		name = "UTC"
	}
	if known, ok := zones.Get(name); ok {
		return known, nil
	}
	if name == "Local" {
		return nil, fmt.Errorf("time zone %q would differ from server to server; name one, such as Europe/Berlin or UTC", name)
	}
	unknown := fmt.Errorf("unknown time zone %.64q; use an IANA name such as Asia/Shanghai, America/New_York or UTC", name)
	if !zoneName.MatchString(name) {
		return nil, unknown
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil, unknown
	}
	loaded := &zone{location: location, periods: periodsOf(location)}
	zones.Add(name, loaded)
	return loaded, nil
}

func periodsOf(location *time.Location) []period {
	t := time.Unix(dawn, 0).In(location)
	_, offset := t.Zone()
	periods := []period{{start: dawn, offset: int64(offset), before: int64(offset)}}
	for t.Unix() < horizon {
		_, end := t.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(t) {
			// Past a zone's listed changes, ZoneBounds ends a leap year a day early.
			end = t.Add(24 * time.Hour)
		}
		t = end
		last := &periods[len(periods)-1]
		if _, offset = t.Zone(); int64(offset) != last.offset && t.Unix() < horizon {
			last.end = t.Unix()
			periods = append(periods, period{start: t.Unix(), offset: int64(offset), before: last.offset})
		}
	}
	periods[len(periods)-1].end = horizon
	return periods
}

// from returns the period that holds the Unix second t, and those after it.
func (z *zone) from(t int64) []period {
	return z.periods[sort.Search(len(z.periods), func(i int) bool { return z.periods[i].end > t }):]
}

// instant returns the first Unix second at which the clocks show reading or later.
func (z *zone) instant(reading int64) int64 {
	for _, p := range z.from(reading - secondsPerDay) {
		if reading >= dawn && reading < p.end+p.offset {
			return max(reading-p.offset, p.start)
		}
	}
	return reading // outside the years that a schedule can name
}
