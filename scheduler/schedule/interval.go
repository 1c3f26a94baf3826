package schedule

import (
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// Interval is the step of a schedule's grid, by every or by "@every", or 0 if it has none.
func Interval(spec job.Schedule) time.Duration {
	if parsed, err := resolve(spec); err == nil && parsed.every > 0 {
		return parsed.every
	}
	return spec.Every.Std()
}
