package console

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// The measures of a flow's graph, in pixels.
const (
	nodeWidth, nodeHeight = 184, 52
	columnPitch, rowPitch = nodeWidth + 56, nodeHeight + 16
	graphMargin           = 4
	nodeLetters           = 22
	maxNodes              = 500
)

// graph is a flow from left to right. Each step is in the column after its furthest parent.
type graph struct {
	Status        job.Status
	Width, Height int
	Nodes         []*graphNode
	Edges         []graphEdge
	Omitted       int
}

type graphNode struct {
	Job, Label string
	Run        *job.Run // nil while it is pending
	Current    bool
	X, Y       int

	parents []*graphNode
	column  int // from 1, once it is known
}

type graphEdge struct {
	Path string
	On   job.On
}

func drawFlow(flow api.Flow, current int64) *graph {
	g, byJob := &graph{Status: flow.Status}, map[string]*graphNode{}
	add := func(name string, run *job.Run) {
		if len(g.Nodes) == maxNodes {
			g.Omitted++
			return
		}
		label := name
		if len(label) > nodeLetters {
			label = "…" + label[len(label)-nodeLetters+1:]
		}
		byJob[name] = &graphNode{Job: name, Label: label, Run: run, Current: run != nil && run.ID == current}
		g.Nodes = append(g.Nodes, byJob[name])
	}
	for _, run := range flow.Steps {
		add(run.Ref().String(), run)
	}
	for _, name := range flow.Pending {
		add(name, nil)
	}
	edges := slices.DeleteFunc(flow.Edges, func(e api.Edge) bool { return byJob[e.From] == nil || byJob[e.To] == nil })
	for _, e := range edges {
		byJob[e.To].parents = append(byJob[e.To].parents, byJob[e.From])
	}
	g.place()
	for _, e := range edges {
		from, to := byJob[e.From], byJob[e.To]
		x1, y1, x2, y2 := from.X+nodeWidth, from.Y+nodeHeight/2, to.X, to.Y+nodeHeight/2
		const gap, bend = columnPitch - nodeWidth, (columnPitch - nodeWidth) / 2
		path := fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1+bend, y1, x2-bend, y2, x2, y2)
		if to.column > from.column+1 { // it passes between the rows, and so behind no step
			lane := from.Y + (nodeHeight+rowPitch)/2
			path = fmt.Sprintf("M%d %dC%d %d %d %d %d %dH%dC%d %d %d %d %d %d",
				x1, y1, x1+bend, y1, x1+bend, lane, x1+gap, lane, x2-gap, x2-bend, lane, x2-bend, y2, x2, y2)
			g.Height = max(g.Height, lane+graphMargin)
		}
		g.Edges = append(g.Edges, graphEdge{path, e.On})
	}
	return g
}

// place orders each column by the height of its parents, which keeps most edges from crossing,
// and then by name, so that a step stays where it is as the flow goes on.
func (g *graph) place() {
	columns := map[int][]*graphNode{}
	for _, n := range g.Nodes {
		columns[n.findColumn()] = append(columns[n.findColumn()], n)
	}
	pull := func(n *graphNode) (y int) {
		for _, parent := range n.parents {
			y += parent.Y
		}
		return y / max(len(n.parents), 1)
	}
	for column := 1; column <= len(g.Nodes)+1; column++ {
		slices.SortFunc(columns[column], func(a, b *graphNode) int { return cmp.Or(pull(a)-pull(b), cmp.Compare(a.Job, b.Job)) })
		for row, n := range columns[column] {
			n.X, n.Y = graphMargin+(column-1)*columnPitch, graphMargin+row*rowPitch
			g.Width, g.Height = max(g.Width, n.X+nodeWidth+graphMargin), max(g.Height, n.Y+nodeHeight+graphMargin)
		}
	}
}

func (n *graphNode) findColumn() int {
	if n.column == 0 {
		n.column = 1 // edits during a flow could make a cycle of its edges, and this ends it
		for _, parent := range n.parents {
			n.column = max(n.column, parent.findColumn()+1)
		}
	}
	return n.column
}
