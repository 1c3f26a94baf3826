package calendarfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/jetjob/jetjob/subjects/job"
)

var (
	lineBreak = regexp.MustCompile(`\r\n?|\n`)
	cellBreak = regexp.MustCompile(`[,;\t|]`)
	// rangeWord is all that stands between the two ends of a range.
	rangeWord   = regexp.MustCompile(`(?i)^ *(\.{2,3}|[-–—~/]|to|through|until|至|到) *$`)
	endColumn   = regexp.MustCompile(`(?i)(^|[,;\t|])\W*((end|last|to|through|until)(\b|_|date)|结束|結束|截止)`)
	startColumn = regexp.MustCompile(`(?i)start|begin|first|from|开始|開始`)
	// dateLike is what a title does not have, so a line with it is never passed over.
	dateLike = regexp.MustCompile(`(?i)\b\d\d?[-/.]\d\d?\b|\b\d{4}[-/.]\d\d?[-/.]|\d月\d|\b\d{5,}\b|\b\d\d?[- .]+` + monthName + `\b|\b` + monthName + `[- .]+\d\d?\b`)
	workCell = regexp.MustCompile(`(?i)^(work|working|work ?day|working day|make-?up( day| working day)?|工作日)$`)
	flagCell = regexp.MustCompile(`(?i)^(false|no|否)$`)
)

// listReader reads a date or a range from each line, in any column. The rest of the line is its name.
type listReader struct {
	Days
	order     Order
	begun     bool // the title and the header are over
	endColumn bool
	endFirst  bool // the column of ends comes before that of starts
}

func readList(text string, order Order) (Days, error) {
	// NFKC turns full-width digits and signs, and no-break spaces, into ASCII.
	text = strings.NewReplacer("\ufeff", "", "\u200b", "", "\u200e", "", "\x1a", "").Replace(norm.NFKC.String(text))
	r := listReader{order: order}
	if order == "" {
		r.order = orderOf(text)
	}
	lines := lineBreak.Split(text, -1)
	for i := 0; i < len(lines); i++ {
		number, line := i+1, lines[i]
		for hasOpenCell(line) && i+1 < len(lines) && i+1-number < maxCellLines {
			i++
			line += " " + lines[i]
		}
		if err := r.read(line); err != nil {
			return Days{}, fmt.Errorf("line %d: %w", number, err)
		}
	}
	r.Until = coveredUntil(slices.Concat(r.Exclude, r.Working))
	return r.Days, nil
}

const maxCellLines = 20

var openCell = regexp.MustCompile(`(^|[,;\t])"([^"]|"")*$`)

// hasOpenCell reports whether a quoted cell goes on in the next line.
func hasOpenCell(line string) bool {
	return strings.Count(line, `"`)%2 == 1 && openCell.MatchString(line)
}

func (r *listReader) read(line string) error {
	if len(line) > job.MaxTextBytes {
		return fmt.Errorf("is longer than %d bytes: put each date on a line of its own", job.MaxTextBytes)
	}
	if len(cellsOf(line)) == 0 || strings.HasPrefix(strings.TrimLeft(line, " \t\""), "#") {
		return nil
	}
	found := writtenDate.FindAllStringIndex(line, -1)
	if found == nil {
		if r.begun || dateLike.MatchString(line) {
			return fmt.Errorf("%.40q has no date that can be read: write it in full, such as 2027-03-01 (in a spreadsheet, give the column that format), or begin the line with #", line)
		}
		if at := endColumn.FindStringIndex(line); at != nil && cellBreak.MatchString(line) {
			r.endColumn, r.endFirst = true, startColumn.MatchString(line[at[1]:]) && !startColumn.MatchString(line[:at[0]])
		}
		return nil
	}
	r.begun = true
	dates, err := r.datesIn(line, found)
	if err != nil {
		return err
	}
	cells := cellsOf(line[:found[0][0]] + "," + line[found[len(found)-1][1]:])
	dates.Name = strings.Join(cells, " ")
	if slices.ContainsFunc(cells, flagCell.MatchString) {
		return errors.New(`a yes-or-no column could mean a day off or a working day: remove it, and put "working" in the rows of working days`)
	}
	return r.add(dates, workMark.MatchString(dates.Name) || slices.ContainsFunc(cells, workCell.MatchString))
}

// shortEnd finds the "-12" of a range whose end has no year, such as 2027-02-06-12.
var shortEnd = regexp.MustCompile(`(?i)^ *(\.{2,3}|[-–—~]|to|through|until|至|到) *\d`)

func (r *listReader) datesIn(line string, found [][]int) (dates job.Dates, err error) {
	if dates.First, err = readDate(line[found[0][0]:found[0][1]], r.order); err != nil {
		return dates, err
	}
	if dates.Last = dates.First; len(found) == 1 {
		if shortEnd.MatchString(line[found[0][1]:]) || shortStart.MatchString(line[:found[0][0]]) {
			return dates, errors.New("only one end of the range is a whole date: write both in full, as in 2027-02-06..2027-02-12")
		}
		return dates, nil
	}
	if len(found) > 2 || !r.endColumn && !rangeWord.MatchString(line[found[0][1]:found[1][0]]) {
		return dates, errors.New("its dates could be a range or separate days: put each on a line of its own, write a range as 2027-02-06..2027-02-12, or head the columns start and end")
	}
	if dates.Last, err = readDate(line[found[1][0]:found[1][1]], r.order); r.endFirst {
		dates.First, dates.Last = dates.Last, dates.First
	}
	if err == nil && dates.Last < dates.First {
		err = fmt.Errorf("%s is before %s: put the first day first", dates.Last, dates.First)
	}
	return dates, err
}

// shortStart finds the "24-" of 24-26 December 2027.
var shortStart = regexp.MustCompile(`(?i)(^|\W)\d\d?(\.| +` + monthName + `)? *(\.{2,3}|[-–—~&]|to|and) *$`)

// cellsOf gives the cells that have any text.
func cellsOf(line string) (cells []string) {
	for _, cell := range cellBreak.Split(line, -1) {
		if cell = strings.Trim(cell, " \"'=:*-–"); cell != "" {
			cells = append(cells, strings.ReplaceAll(cell, `""`, `"`))
		}
	}
	return cells
}
