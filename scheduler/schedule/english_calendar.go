package schedule

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// englishCalendar adds a calendar's rule to the clauses of a pattern or an interval.
func englishCalendar(clauses []string, rule calendarRule) []string {
	if rule.name == "" {
		return clauses
	}
	if rule.moves() {
		return append(clauses, fmt.Sprintf("or on the %s working day if calendar %s excludes that day", rule.onExcluded, rule.name))
	}
	clauses = slices.DeleteFunc(clauses, func(clause string) bool { return clause == "every day" })
	var which string
	switch n := rule.workingDay; {
	case n == 0:
		return append(clauses, "only when calendar "+rule.name+" is working")
	case n == -1:
		which = "last"
	case n < 0:
		which = humanize.Ordinal(-n) + " to last"
	default:
		which = humanize.Ordinal(n)
	}
	return append(clauses, fmt.Sprintf("on the %s working day of the month in calendar %s", which, rule.name))
}
