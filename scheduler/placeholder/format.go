package placeholder

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const defaultLayout = "YYYY-MM-DDTHH:mm:ssZ"

// format writes a time, part by part.
type format []func(time.Time) string

func (f format) apply(t time.Time) string {
	var out strings.Builder
	for _, part := range f {
		out.WriteString(part(t))
	}
	return out.String()
}

func layout(goLayout string) func(time.Time) string {
	return func(t time.Time) string { return t.Format(goLayout) }
}

// fields has the letters of Moment.js, and Java's where those mean nothing else.
var fields = map[string]func(time.Time) string{
	"YYYY": layout("2006"), "yyyy": layout("2006"), "YY": layout("06"), "yy": layout("06"),
	"MM": layout("01"), "M": layout("1"), "DD": layout("02"), "dd": layout("02"), "D": layout("2"), "d": layout("2"),
	"HH": layout("15"), "mm": layout("04"), "ss": layout("05"), "Z": layout("Z07:00"), "ZZ": layout("-0700"),
	"SSS":     func(t time.Time) string { return t.Format(".000")[1:] },
	"Q":       func(t time.Time) string { return strconv.Itoa((int(t.Month()) + 2) / 3) },
	"unix":    func(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) },
	"unix_ms": func(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) },
}

var (
	token = regexp.MustCompile(`^(?:\[[^\]]*\]|unix_ms|unix|Y+|y+|M+|D+|d+|H+|m+|s+|S+|Z+|Q+|(?s:.))`)
	// harmless is what a value may hold: nothing that ends a string, a tag, a header or a shell's command.
	harmless = regexp.MustCompile(`^[\pL\pN _/:.,+=-]*$`)
)

func parseFormat(source string) (f format, err error) {
	previous := ""
	for source != "" {
		word := token.FindString(source)
		source = source[len(word):]
		literal := strings.TrimSuffix(strings.TrimPrefix(word, "["), "]")
		switch field := fields[word]; {
		case word == "mm" && previous != "HH" && (previous != "" || source != ""):
			return nil, errors.New("mm is the minute, which follows HH: for the month, write MM")
		case word == "MM" && previous == "HH":
			return nil, errors.New("MM is the month: for the minute, write mm")
		case field != nil:
			f, previous = append(f, field), word
		case literal == "" || !harmless.MatchString(literal) || word != "T" && isASCIIAlphanumeric(word[0]):
			return nil, fmt.Errorf("%.20q is not part of a format: use YYYY, MM, DD, HH, mm, ss, SSS, Z or unix, the signs - _ / : . , + = and blanks, and put words in [brackets]", word)
		default:
			f = append(f, func(time.Time) string { return literal })
		}
	}
	if previous == "" {
		return nil, errors.New("the format shows no part of the time: write one such as YYYY-MM-DD")
	}
	return f, nil
}

func isASCIIAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
