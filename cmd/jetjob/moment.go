package main

import (
	"fmt"
	"regexp"
	"time"
)

// moment is the value of a flag that takes a time.
type moment struct{ time.Time }

// UnmarshalText reads RFC 3339, or a date for its midnight in the user's zone.
func (m *moment) UnmarshalText(text []byte) error {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.ParseInLocation(layout, string(text), time.Local); err == nil {
			m.Time = t
			return nil
		}
	}
	return fmt.Errorf("%q is not a time: write it like 2030-01-02T15:04:05Z, 2030-01-02T23:04:05+08:00 or 2030-01-02", text)
}

// pastMoment is a moment that may also be written as an age.
type pastMoment struct{ moment }

var wholeDays = regexp.MustCompile(`^(\d+)d$`)

// UnmarshalText also reads 90m, 24h and 7d.
func (m *pastMoment) UnmarshalText(text []byte) error {
	age, unit := string(text), time.Duration(1)
	if wholeDays.MatchString(age) {
		age, unit = wholeDays.ReplaceAllString(age, "${1}h"), 24
	}
	if d, err := time.ParseDuration(age); err == nil && d >= 0 && d < 100*365*24*time.Hour/unit {
		m.Time = time.Now().Add(-d * unit) //nolint:durationcheck // unit is a plain factor
		return nil
	}
	if err := m.moment.UnmarshalText(text); err != nil {
		return fmt.Errorf("%w, or as an age such as 90m or 7d", err)
	}
	return nil
}
