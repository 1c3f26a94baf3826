package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// printer writes a command's result, for people or as one JSON value. All users' text passes through it.
type printer struct {
	out, notes io.Writer
	json       bool
}

// show prints value as JSON, or calls forPeople.
func (p *printer) show(value any, forPeople func()) error {
	if !p.json {
		forPeople()
		return nil
	}
	encoder := json.NewEncoder(p.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// say prints value as JSON, or else a sentence about it.
func (p *printer) say(value any, format string, args ...any) error {
	return p.show(value, func() { p.line(format, args...) })
}

// list prints items as one JSON array or as a table. For an empty table it prints the note none.
func list[T any](p *printer, items []T, none string, header []string, row func(*T) []string) error {
	return p.show(append([]T{}, items...), func() {
		if len(items) == 0 {
			p.note("%s", none)
			return
		}
		rows := [][]string{header}
		for i := range items {
			rows = append(rows, row(&items[i]))
		}
		p.table(rows)
	})
}

func (p *printer) table(rows [][]string) {
	t := table.NewWriter()
	t.Style().Options = table.OptionsNoBordersAndSeparators
	t.Style().Box.PaddingLeft, t.Style().Box.PaddingRight = "", "  "
	t.SuppressTrailingSpaces()
	for _, cells := range rows {
		row := make(table.Row, len(cells))
		for i, cell := range cells {
			row[i] = inert(cell, "")
		}
		t.AppendRow(row)
	}
	fmt.Fprintln(p.out, t.Render())
}

// fields prints names and values, leaving out those that have none.
func (p *printer) fields(rows [][]string) {
	p.table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

func (p *printer) line(format string, args ...any) {
	fmt.Fprintln(p.out, inert(fmt.Sprintf(format, args...), "\t"))
}

// block prints text of several lines.
func (p *printer) block(indent, lines string) {
	for line := range strings.Lines(lines) {
		p.line("%s%s", indent, strings.TrimSuffix(line, "\n"))
	}
}

func (p *printer) heading(format string, args ...any) {
	fmt.Fprintln(p.out)
	p.line(format, args...)
}

// note goes to standard error, so that standard output holds only the result.
func (p *printer) note(format string, args ...any) {
	fmt.Fprintln(p.notes, inert(fmt.Sprintf(format, args...), ""))
}

// inert spells out the characters that would steer a terminal, except those in keep.
func inert(s, keep string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(keep, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// brief fits free text to a table's cell.
func brief(s string) string {
	const width = 72
	return text.Snip(inert(strings.Join(strings.Fields(s), " "), ""), width, "…")
}

// instant shows a time in the reader's zone, in a form that flags accept.
func instant(t time.Time) string { return formatTime(t, time.RFC3339) }

func preciseInstant(t time.Time) string { return formatTime(t, "2006-01-02T15:04:05.000Z07:00") }

func formatTime(t time.Time, layout string) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(layout)
}

// took is the time from start to end, or until now while there is no end.
func took(start, end time.Time) string {
	switch {
	case start.IsZero():
		return ""
	case end.IsZero():
		end = time.Now()
	}
	return span(max(end.Sub(start), 0))
}

func span(d time.Duration) string {
	if d >= time.Minute {
		return d.Round(time.Second).String()
	}
	return d.Round(time.Millisecond).String()
}

func number[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// nonZero leaves a cell empty for a number that stands for none.
func nonZero[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return number(n)
}

func pairs(m map[string]string) string {
	var out []string
	for _, key := range slices.Sorted(maps.Keys(m)) {
		out = append(out, key+"="+m[key])
	}
	return strings.Join(out, ",")
}

// counted puts a number before a noun that takes an s.
func counted[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}
