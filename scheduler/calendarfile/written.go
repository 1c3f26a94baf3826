package calendarfile

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

const monthName = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`

// writtenDate matches each form of a date with three groups, and any time of day with the last.
var writtenDate = regexp.MustCompile(`(?i)\b(?:` + strings.Join([]string{
	`(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日号]?`,
	`(20\d\d)([01]\d)([0-3]\d)\b`,
	`(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})\b`,
	`(\d\d?)(?:st|nd|rd|th|\.)?[- ]` + monthName + `[.,]?[- ](\d{4})\b`,
	monthName + `\.?[- ](\d\d?)(?:st|nd|rd|th)?,?[- ](\d{4})\b`,
}, "|") + `)(\d+|[T ]\d\d?:\d\d[\d:.]*(?: ?[AP]M)?(?:Z|[-+]\d\d:?\d\d)?)?`)

// The forms, in their order above.
const (
	yearFirst = iota
	digitsOnly
	yearLast
	dayThenName
	nameThenDay
)

var midnight = regexp.MustCompile(`(?i)^([T ](0?0:00[0:.]*(Z|[-+][\d:]+)?|12:00[0:.]* ?AM))?$`)

func split(groups []string) (form int, a, b, c string) {
	for groups[1+3*form] == "" {
		form++
	}
	return form, groups[1+3*form], groups[2+3*form], groups[3+3*form]
}

func number(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", strings.ToLower(text[:3]))/4 + 1
}

// orderOf is the order that a file's own dates prove, as 25/12/2027 does, or "".
func orderOf(text string) Order {
	dayFirst, monthFirst := false, false
	for _, groups := range writtenDate.FindAllStringSubmatch(text, maxEntries) {
		if form, a, b, _ := split(groups); form == yearLast {
			dayFirst, monthFirst = dayFirst || number(a) > 12, monthFirst || number(b) > 12
		}
	}
	switch {
	case dayFirst == monthFirst:
		return ""
	case dayFirst:
		return DayFirst
	}
	return MonthFirst
}

func readDate(text string, order Order) (job.Date, error) {
	groups := writtenDate.FindStringSubmatch(text)
	if !midnight.MatchString(groups[len(groups)-1]) {
		return 0, fmt.Errorf("%.40q is not a whole day: write the date alone, such as 2027-03-01", text)
	}
	form, a, b, c := split(groups)
	year, month, day := a, b, c
	if form == yearLast && number(a) == number(b) {
		order = cmp.Or(order, DayFirst)
	}
	switch {
	case form == yearLast && order == "":
		return 0, fmt.Errorf("%q is ambiguous, as countries order day and month differently: write year, month, day, such as 2027-03-01, or set the date order to dmy or mdy", text)
	case form == dayThenName, form == yearLast && order == DayFirst:
		day, month, year = a, b, c
	case form == nameThenDay, form == yearLast:
		month, day, year = a, b, c
	}
	return job.ParseDate(fmt.Sprintf("%s-%02d-%02d", year, number(month), number(day)))
}
