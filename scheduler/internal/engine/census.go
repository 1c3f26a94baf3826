package engine

import "github.com/jetjob/jetjob/scheduler/internal/core"

// Census counts live runs, and finds the late ones.
var Census = define("census", reads, (*core.Leader).Census)
