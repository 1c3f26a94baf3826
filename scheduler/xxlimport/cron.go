package xxlimport

import (
	"errors"
	"regexp"
	"strings"
)

// The positions of the fields of a Quartz expression that have marks of their own.
const (
	dateField    = 3
	weekdayField = 5
	quartzFields = 7
)

// What XXL-JOB reads of one term of a list. It drops the rest without a word, even a step after a name.
var (
	plainTerm   = regexp.MustCompile(`^(?:[A-Z]{3}(?:-[A-Z]{3})?|(?:\*|\d+(?:-\d+)?)?(?:/\d+)?)`)
	dateTerm    = regexp.MustCompile(`^(?:\?|L(?:-\d+)?W?|\d+W)`)
	weekdayTerm = regexp.MustCompile(`^(?:\?|L$|(?:[A-Z]{3}|\d)(?:L|#\d+))`)
)

// cronAsRun gives the expression by which XXL-JOB really fired, and tells whether it ignored any text.
func cronAsRun(text string) (expression string, ignored bool, err error) {
	fields := strings.FieldsFunc(strings.ToUpper(strings.TrimSpace(text)), func(r rune) bool { return r == ' ' || r == '\t' })
	written := strings.Join(fields, " ")
	if len(fields) < quartzFields-1 {
		return "", false, errors.New("XXL-JOB needs six or seven fields")
	}
	fields = fields[:min(len(fields), quartzFields)]
	for i, field := range fields {
		fields[i] = fieldAsRun(field, i)
	}
	if fields[dateField] != "?" && fields[weekdayField] != "?" {
		return "", false, errors.New(`XXL-JOB needs "?" as the day of month or the weekday`)
	}
	expression = strings.Join(fields, " ")
	return expression, expression != written, nil
}

func fieldAsRun(field string, position int) string {
	terms := Items(field)
	for i, term := range terms {
		read := ""
		switch position {
		case dateField:
			read = dateTerm.FindString(term)
		case weekdayField:
			if read = weekdayTerm.FindString(term); i == 0 && strings.Contains(read, "#") {
				return read
			}
		}
		if read == "" {
			read = plainTerm.FindString(term)
		}
		if read != "" {
			terms[i] = read
		}
	}
	if len(terms) == 0 {
		return field
	}
	return strings.Join(terms, ",")
}
