package ledger

import "time"

// NextTick is when time alone next calls for Tick, Letters or a survey. It may be in the past.
func (l *Ledger) NextTick() time.Time {
	next := l.tidyAt
	note := func(at time.Time) {
		if at.Before(next) {
			next = at
		}
	}
	if !l.surveyAt.IsZero() {
		note(l.surveyAt)
	}
	for _, s := range l.silences {
		note(s.Until)
	}
	for _, m := range l.receivers {
		switch {
		case m.sending:
		case len(m.owed) > 0:
			channel, _ := l.carrier(m.Receiver) // with none it fails, but not before it is due
			if at, free := l.sendableAt(m, &channel); free {
				note(at)
			}
		case m.Failing != nil:
			return time.Time{} // Letters has yet to drop it
		default:
			note(m.Next.Add(m.Pause))
		}
	}
	return next
}

// TakeSurveyDue reports, once, that a survey could find something new even if no app or job has changed.
// All apps and all of Jobs must then be seen again, which is how the ledger learns of the next such time.
func (l *Ledger) TakeSurveyDue(now time.Time) bool {
	if l.surveyAt.IsZero() || now.Before(l.surveyAt) {
		return false
	}
	l.surveyAt = time.Time{}
	return true
}

// surveyBy asks for a survey at a time, or sooner.
func (l *Ledger) surveyBy(at time.Time) {
	if l.surveyAt.IsZero() || at.Before(l.surveyAt) {
		l.surveyAt = at
	}
}

// reached is how a survey asks whether a time has come. If it has not, there will be a survey then.
func (l *Ledger) reached(now, at time.Time) bool {
	if now.Before(at) {
		l.surveyBy(at)
		return false
	}
	return true
}

// exceeded is reached for a limit, which is still kept at its very instant.
func (l *Ledger) exceeded(now, limit time.Time) bool {
	return l.reached(now, limit.Add(time.Nanosecond))
}
