package core

// vacancy is a worker's room as a lane last saw it. Ties go to the first in the lane's order.
type vacancy struct{ room, index int }

func (a vacancy) before(b vacancy) bool {
	return a.room > b.room || a.room == b.room && a.index < b.index
}

func (vacancy) movedTo(int) {}

// roomiest is nil if no worker has room. It looks at all of them once in a round of offers, during
// which room can only shrink.
func (ln *lane) roomiest() *worker {
	if len(ln.vacancies) == 0 {
		for i, w := range ln.workers {
			if room := w.room(); room > 0 {
				ln.vacancies.push(vacancy{room, i})
			}
		}
	}
	for len(ln.vacancies) > 0 {
		top := &ln.vacancies[0]
		switch w := ln.workers[top.index]; {
		case w.room() == top.room:
			return w
		case w.room() > 0:
			top.room = w.room()
			ln.vacancies.fix(0)
		default:
			ln.vacancies.removeAt(0)
		}
	}
	return nil
}
