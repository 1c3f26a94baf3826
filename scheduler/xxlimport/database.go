// Package xxlimport turns the content of an XXL-JOB database into job files, and jobs back into
// that content. It is pure: package source does the reading.
package xxlimport

import (
	"fmt"
	"strings"
)

// Database is what matters of an XXL-JOB database, each table in the order of its ids.
// XXL-JOB makes no difference between NULL and empty text, and neither does this.
type Database struct {
	Apps    []App
	Jobs    []Job
	Scripts []Script
	Users   []User
	// Doubts are what the reader noticed about the source as a whole.
	Doubts []string
}

// App is a row of xxl_job_group.
type App struct {
	ID          int
	Name, Title string
	// Manual says that Addresses were typed in. Otherwise they are a snapshot of the registry.
	Manual    bool
	Addresses string
}

// Job is a row of xxl_job_info.
type Job struct {
	ID, App                    int
	Title, Author, AlarmEmail  string
	ScheduleType, ScheduleConf string
	Misfire, Route, Block      string
	Handler, Param             string
	Timeout, Retries           int
	GlueType, GlueSource       string
	GlueRemark, GlueSavedAt    string
	Children                   string
	Running                    bool
	NextFire                   int64 // in Unix milliseconds, or 0
	// Fault says why the row could not be read in full.
	Fault string
}

// Script is a row of xxl_job_logglue: one saved version of a job's script.
type Script struct {
	ID, Job                 int
	Source, Remark, SavedAt string
}

// User is a row of xxl_job_user, without its secrets.
type User struct {
	ID    int
	Name  string
	Admin bool
	Apps  string
}

// The values of Job.ScheduleType, and the Job.GlueType of a job that has no script.
const (
	Cron       = "CRON"
	FixedRate  = "FIX_RATE"
	NoSchedule = "NONE"
	Bean       = "BEAN"
)

// Items splits one of XXL-JOB's lists, which have commas between their items.
func Items(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Version is a release of XXL-JOB, as far as its tables and endpoints differ: 204 is 2.4.
type Version int

// UnmarshalText reads a version such as 2.4 or 3.4.1.
func (v *Version) UnmarshalText(text []byte) error {
	var major, minor Version
	if _, err := fmt.Sscanf(string(text), "%d.%d", &major, &minor); err != nil || major < 2 || major > 3 || minor < 0 || minor > 5 || major == 2 && minor == 0 {
		return fmt.Errorf("%.20q is not a known version of XXL-JOB: write one from 2.1 to 3.5, such as 2.4", text)
	}
	*v = 100*major + minor
	return nil
}
