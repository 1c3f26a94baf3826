package xxlimport

import (
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

// choices pairs XXL-JOB's values of one column with jetjob's, one to one.
type choices[T comparable] map[string]T

var (
	routes = choices[job.Route]{
		"FIRST": job.RouteFirst, "LAST": job.RouteLast, "ROUND": job.RouteRoundRobin, "RANDOM": job.RouteRandom,
		"CONSISTENT_HASH": job.RouteHash, "LEAST_FREQUENTLY_USED": job.RouteLeastFrequent, "LEAST_RECENTLY_USED": job.RouteLeastRecent,
		"FAILOVER": job.RouteFailover, "BUSYOVER": job.RouteBusyover, "SHARDING_BROADCAST": job.RouteBroadcast,
	}
	overlaps = choices[job.Overlap]{"SERIAL_EXECUTION": job.OverlapQueue, "DISCARD_LATER": job.OverlapSkip, "COVER_EARLY": job.OverlapReplace}
	misfires = choices[job.Misfire]{"DO_NOTHING": job.MisfireSkip, "FIRE_ONCE_NOW": job.MisfireOnce}
	langs    = choices[job.Lang]{
		"GLUE_GROOVY": job.LangGroovy, "GLUE_SHELL": job.LangShell, "GLUE_PYTHON": job.LangPython, "GLUE_PYTHON2": job.LangPython2,
		"GLUE_PHP": job.LangPHP, "GLUE_NODEJS": job.LangNode, "GLUE_POWERSHELL": job.LangPowerShell,
	}
)

func (c choices[T]) ours(theirs string) (T, bool) {
	value, ok := c[strings.ToUpper(strings.TrimSpace(theirs))]
	return value, ok
}

// theirs is empty for a value that XXL-JOB lacks.
func (c choices[T]) theirs(ours T) string {
	for name, value := range c {
		if value == ours {
			return name
		}
	}
	return ""
}
