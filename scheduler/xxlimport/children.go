package xxlimport

import (
	"maps"
	"slices"
	"strconv"

	"github.com/jetjob/jetjob/subjects/job"
)

// node is a job on its way in. It has no spec if it is left out.
type node struct {
	row     *Job
	spec    *job.Spec
	line    *Line
	parents []*node

	seen, onPath bool
}

// family turns XXL-JOB's lists of children into jetjob's lists of parents.
type family map[int]*node

// link walks down from the running jobs first, so that a cycle is cut where it comes back to its start.
func (f family) link(nodes []*node) {
	for _, running := range []bool{true, false} {
		for _, n := range nodes {
			if n.row.Running == running {
				f.descend(n)
			}
		}
	}
	for _, n := range nodes {
		n.follow()
	}
}

func (f family) descend(parent *node) {
	if parent.seen {
		return
	}
	parent.seen, parent.onPath = true, true
	for _, item := range Items(parent.row.Children) {
		id, err := strconv.Atoi(item)
		switch child := f[id]; {
		case err != nil || child == nil:
			parent.line.change("its child %.20q does not exist, and is left out", item)
		case child.spec == nil:
			parent.line.change("its child %d is left out", id)
		case parent.spec == nil:
			child.line.change("its parent %d is left out, and no longer starts it", parent.row.ID)
		case child.onPath:
			parent.line.change("its child %d leads back to it, so that link of the cycle is left out", id)
		case slices.Contains(child.parents, parent):
			parent.line.change("its child %d is listed twice, and runs once", id)
		case len(child.parents) == job.MaxParents:
			parent.line.refuse("its child %d has more than %d parents, and does not follow this one", id, job.MaxParents)
		default:
			child.parents = append(child.parents, parent)
			f.descend(child)
		}
	}
	parent.onPath = false
}

func (n *node) follow() {
	if len(n.parents) == 0 {
		return
	}
	slices.SortFunc(n.parents, func(a, b *node) int { return a.row.ID - b.row.ID })
	n.spec.After = &job.After{}
	for _, parent := range n.parents {
		n.spec.After.Jobs = append(n.spec.After.Jobs, parent.spec.Ref().String())
		if parent.spec.Route == job.RouteBroadcast {
			n.line.change("it runs once when all shards of %d have succeeded, and no longer once for each", parent.row.ID)
		}
	}
	if len(n.parents) > 1 {
		n.spec.After.Wait = job.WaitAny
		if root := n.sharedAncestor(); root != nil {
			n.line.change("several of its parents lead back to %d; it runs after the first of them, and no longer after each", root.row.ID)
		}
	}
	// XXL-JOB runs a stopped job as a child. A paused job would not run, and an active one would fire.
	if !n.row.Running && n.spec.Schedule != nil {
		n.spec.Schedule = nil
		n.line.change("its schedule %q was stopped, and is left out so that it runs only as a child", n.row.ScheduleConf)
	}
}

func (n *node) sharedAncestor() *node {
	earlier := map[*node]bool{}
	for _, parent := range n.parents {
		own := map[*node]bool{}
		for queue := []*node{parent}; len(queue) > 0; queue = queue[1:] {
			if next := queue[0]; earlier[next] {
				return next
			} else if !own[next] {
				own[next], queue = true, append(queue, next.parents...)
			}
		}
		maps.Copy(earlier, own)
	}
	return nil
}

// linkedApps lists the groups of apps between which runs start children.
func linkedApps(nodes []*node) (groups [][]string) {
	for _, n := range nodes {
		for _, parent := range n.parents {
			merged := []string{n.spec.App, parent.spec.App}
			if merged[0] == merged[1] {
				continue
			}
			groups = slices.DeleteFunc(groups, func(group []string) bool {
				touched := slices.Contains(group, n.spec.App) || slices.Contains(group, parent.spec.App)
				if touched {
					merged = append(merged, group...)
				}
				return touched
			})
			slices.Sort(merged)
			groups = append(groups, slices.Compact(merged))
		}
	}
	return groups
}
