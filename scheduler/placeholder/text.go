package placeholder

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

const (
	opening, closing = "{{", "}}"
	keyword          = "scheduled"
	maxBytes         = 200 // of what follows the keyword
	maxGrowth        = 10  // of a byte of a format: Z can become %2B08%3A00
)

// marker finds a placeholder's start, its escaped form, and near misses of its keyword, which are
// refused. Any other text in braces belongs to someone else's templates.
var marker = regexp.MustCompile(`\{\{(!*) *((?i:scheduled?(?:_?at|_?time|_?date)?))\b`)

// text is literal pieces, each of which a value may follow. It is nil if there is nothing to expand.
type text []piece

type piece struct {
	literal string
	moment  *moment
	format  format
}

func (t text) expand(at time.Time, encode func(string) string) string {
	var out strings.Builder
	for _, p := range t {
		out.WriteString(p.literal)
		if p.moment != nil {
			out.WriteString(encode(p.format.apply(p.moment.from(at))))
		}
	}
	return out.String()
}

// parser reads the texts of one job, and keeps the first error.
type parser struct {
	schedule *job.Schedule
	found    int
	growth   int // the most that their values can weigh
	err      error
}

func (p *parser) parse(field, source string) (parsed text) {
	for p.err == nil {
		at := marker.FindStringSubmatchIndex(source)
		if at == nil {
			break
		}
		if p.found++; p.found > MaxPlaceholders {
			p.err = &job.FieldError{Field: field, Message: fmt.Sprintf("the job has more than %d placeholders: use fewer", MaxPlaceholders)}
			break
		}
		if bangs := at[2]; at[3] > bangs {
			parsed, source = append(parsed, piece{literal: source[:bangs] + source[bangs+1:at[1]]}), source[at[1]:]
			continue
		}
		inside, rest, closed := strings.Cut(source[at[1]:], closing)
		next, err := p.placeholder(source[at[4]:at[5]], inside, closed)
		if err != nil {
			// Only the keyword is quoted, since what follows an unclosed one may be a credential.
			p.err = &job.FieldError{Field: field, Message: fmt.Sprintf("in %s …}}: %v (to keep it as text, begin it with {{!)", source[at[0]:at[1]], err)}
		}
		next.literal = source[:at[0]]
		parsed, source = append(parsed, next), rest
	}
	if parsed == nil {
		return nil
	}
	return append(parsed, piece{literal: source})
}

func (p *parser) placeholder(word, inside string, closed bool) (next piece, err error) {
	switch {
	case word != keyword:
		return next, errors.New("the scheduled time is written {{scheduled}}")
	case !closed || len(inside) > maxBytes || strings.ContainsAny(inside, "{}"):
		return next, fmt.Errorf("it is not closed: end it with }} within %d bytes", maxBytes)
	case strings.ContainsAny(inside, `"'\`):
		return next, errors.New("it cannot hold a quote or a backslash: write it as in {{scheduled -1d | YYYY-MM-DD}}")
	}
	steps, layout, formatted := strings.Cut(inside, "|")
	if !formatted {
		layout = defaultLayout
	}
	p.growth += maxGrowth * len(layout)
	if next.moment, err = parseMoment(steps, p.schedule); err != nil {
		return next, err
	}
	next.format, err = parseFormat(strings.TrimSpace(layout))
	return next, err
}
