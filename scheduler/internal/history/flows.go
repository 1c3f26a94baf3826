package history

import "github.com/jetjob/jetjob/subjects/job"

// addStep lists a run under its flow. It comes just before the run's own rows. A root has no such
// row, since its id is the flow's, so a run on its own costs nothing.
func (s *segment) addStep(r *job.Run) {
	if r.Flow != 0 {
		s.Tables[flowTable].add(row{idColumn: r.Flow, uidColumn: int64(s.Tables[runTable].Rows)})
	}
}

// addFlow offers the runs of the filter's flow. It opens only segments whose bounds admit them.
func (p *page) addFlow(x *index) error {
	flow := p.filter.Flow
	steps := map[*segment][]int{}
	var holders []*segment
	err := x.scan(x.segments, flowTable, func(v *view) {
		if v.ceiling(area{bounds{flow, flow}, unbounded}) == noID {
			return
		}
		flows := v.part(idColumn)
		for row := range flows.len() {
			if flows.at(row) == flow {
				steps[v.segment] = append(steps[v.segment], int(v.at(uidColumn, row)))
			}
		}
		if steps[v.segment] != nil {
			holders = append(holders, v.segment)
		}
	})
	if err != nil {
		return err
	}
	root, _, err := x.find(flow, nil)
	if err != nil {
		return err
	}
	if root != nil && !p.amended[flow] {
		root.SummaryOnly = false // lists do not say
		p.offer(root)
	}
	return x.scan(holders, runTable, func(v *view) {
		for _, row := range steps[v.segment] {
			if !p.amended[v.at(idColumn, row)] && !x.superseded(v, row) {
				p.offer(decode(v, row, codeSummary))
			}
		}
	})
}
