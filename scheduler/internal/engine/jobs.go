package engine

import "github.com/jetjob/jetjob/scheduler/internal/core"

// The operations on groups of jobs, and on the schemas of their parameters.
var (
	SetGroupPaused = define("set_group_paused", writes, (*core.Leader).SetGroupPaused)
	Schemas        = define("schemas", reads, (*core.Leader).Schemas)
)
