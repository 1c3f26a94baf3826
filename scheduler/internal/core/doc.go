// Package core makes every scheduling decision. It is pure: it has no goroutine, clock, random
// source or I/O, so the same inputs give the same records, in production and in simulation.
//
// It has two layers. A State is a fold over the journal, and holds exactly what must survive a
// crash; standbys and recovery use nothing else. A Leader wraps a State with what can be rebuilt
// from it (queues, alarms, who is alive), and turns events into records. It applies each record at
// once, through the same functions as the fold, so its State runs ahead of the journal. Output says
// what must be stored before anyone may learn of that. If storing fails, the Leader and its State
// are thrown away.
package core
