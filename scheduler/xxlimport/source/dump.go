package source

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jetjob/jetjob/scheduler/xxlimport"
)

// maxKeptBytes bounds the four tables that are read.
const maxKeptBytes = 512 << 20

// Dump reads the SQL that mysqldump, mariadb-dump or Navicat writes, gzipped or not. It keeps nothing
// of other tables, whatever their size. The database needs naming only if the dump has XXL-JOB's tables in several.
func Dump(ctx context.Context, r io.Reader, database string) (*xxlimport.Database, error) {
	buffered := bufio.NewReaderSize(r, bufferBytes)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	d := &dump{databases: map[string]tables{}, scanner: scanner{
		ctx: ctx, in: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), buffer: make([]byte, bufferBytes),
	}}
	for first := d.next(); first.kind != 0; first = d.next() {
		d.statement(first)
	}
	maps.DeleteFunc(d.databases, func(_ string, ts tables) bool { return ts[jobTable] == nil && d.err == nil })
	names := slices.Sorted(maps.Keys(d.databases))
	switch {
	case len(names) == 0 && (d.err == nil || errors.Is(d.err, errCut) && !d.begun):
		return nil, errNoTables
	case d.err != nil:
		return nil, d.err
	case database == "" && len(names) == 1:
		database = names[0]
	case d.databases[database] == nil:
		return nil, fmt.Errorf("it has XXL-JOB's tables in the databases %q: choose one with --database", names)
	}
	db, err := d.databases[database].database()
	if err == nil && d.begun && !d.completed {
		db.Doubts = append(db.Doubts, `The dump lacks its last line, "Dump completed", so it MAY BE CUT SHORT. Compare the number of jobs.`)
	}
	return db, err
}

type dump struct {
	scanner
	databases map[string]tables
	current   string
	kept      int
}

func (d *dump) statement(t token) {
	switch {
	case t.is("USE"):
		t = d.next()
		d.current = t.text
	case t.is("CREATE"):
		t = d.create()
	case t.is("INSERT"), t.is("REPLACE"):
		t = d.insert()
	case t.is("DELIMITER"):
		// What follows is stored programs, whose statements are not run.
		for t = d.next(); t.kind != 0 && !t.is("DELIMITER"); {
			t = d.next()
		}
		d.passLine()
		return
	}
	if t.kind != ';' {
		d.skipStatement()
	}
}

// after passes any of the keywords.
func (d *dump) after(keywords ...string) token {
	t := d.next()
	for slices.ContainsFunc(keywords, t.is) {
		t = d.next()
	}
	return t
}

// tableName reads [DATABASE.]TABLE. It gives no tables unless this is one that is read.
func (d *dump) tableName(first token) (in tables, name string, next token) {
	if !first.isName() {
		return nil, "", first
	}
	database, name := d.current, first.text
	if next = d.next(); next.kind == '.' {
		database, name, next = name, d.next().text, d.next()
	}
	if name = strings.ToLower(name); needed[name] == nil {
		return nil, name, next
	}
	if d.databases[database] == nil {
		d.databases[database] = tables{}
	}
	return d.databases[database], name, next
}

var notColumns = []string{"PRIMARY", "KEY", "INDEX", "UNIQUE", "CONSTRAINT", "FULLTEXT", "SPATIAL", "FOREIGN", "CHECK"}

// create, like insert, returns the last token that it read.
func (d *dump) create() token {
	if t := d.after("OR", "REPLACE"); !t.is("TABLE") {
		return t
	}
	in, name, t := d.tableName(d.after("IF", "NOT", "EXISTS"))
	if in == nil || t.kind != '(' {
		return t
	}
	in[name] = newTable(name, d.names())
	return token{}
}

// names reads a list of columns, with or without their definitions, to its closing bracket.
func (d *dump) names() (names []string) {
	d.list(func(item []token) {
		if len(item) > 0 && item[0].isName() && !slices.ContainsFunc(notColumns, item[0].is) {
			names = append(names, item[0].text)
		}
	})
	return names
}

// list reads to the closing bracket, and hands over the first tokens of each item.
func (d *dump) list(each func(item []token)) {
	const maxItems, maxTokens = 1000, 4
	var item []token
	for depth, items := 0, 0; items < maxItems; {
		switch t := d.next(); {
		case t.kind == 0:
			d.fail(errCut)
			return
		case depth == 0 && (t.kind == ',' || t.kind == ')'):
			if each(item); t.kind == ')' {
				return
			}
			item, items = item[:0], items+1
		default:
			switch t.kind {
			case '(':
				depth++
			case ')':
				depth--
			}
			if len(item) < maxTokens {
				item = append(item, t)
			}
		}
	}
	d.fail(fmt.Errorf("a list has over %d items, which no table of XXL-JOB has", maxItems))
}

func (d *dump) insert() token {
	in, name, t := d.tableName(d.after("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO"))
	if in == nil {
		if t.kind != ';' && !d.skipStatement() && d.begun {
			d.fail(errCut)
		}
		return token{kind: ';'}
	}
	if in[name] == nil {
		in[name] = newTable(name, nil)
	}
	columns := in[name].columns
	if t.kind == '(' {
		columns, t = d.names(), d.next()
	}
	if len(columns) == 0 {
		d.fail(fmt.Errorf("the rows of %s have no names of columns: dump it with its CREATE TABLE, or with --complete-insert", name))
	}
	for more := t.is("VALUES") || t.is("VALUE"); more; more = t.kind == ',' {
		if t = d.next(); t.kind != '(' {
			break
		}
		if err := in[name].add(columns, d.values()); err != nil {
			d.fail(err)
		}
		if t = d.next(); t.kind == ';' || t.is("ON") || t.is("AS") || t.kind == 0 && !d.begun {
			return t
		}
	}
	if t.kind == 0 {
		d.fail(errCut)
	}
	d.fail(fmt.Errorf("an INSERT into %s is not a list of rows as a dump has them: load the file into a server, and read that with --dsn", name))
	return t
}

func (d *dump) values() (values []string) {
	d.list(func(item []token) {
		value := valueOf(item)
		if !utf8.ValidString(value) {
			d.fail(errors.New("the text is not UTF-8: dump the database again with --default-character-set=utf8mb4"))
		}
		const overhead = 64
		if d.kept += overhead + len(value); d.kept > maxKeptBytes {
			d.fail(fmt.Errorf("jobs and scripts take over %d MiB: leave the table %s out of the dump", maxKeptBytes>>20, scriptTable))
		}
		values = append(values, value)
	})
	return values
}

// valueOf reads a literal. A call such as NOW() stays as text, which matters in no column.
func valueOf(item []token) string {
	if len(item) > 1 && item[0].kind == word && (item[0].text[0] == '_' || item[0].is("N")) {
		item = item[1:] // a character set
	}
	var text strings.Builder
	for _, t := range item {
		text.WriteString(t.text)
	}
	if len(item) == 0 || item[0].kind != word {
		return text.String()
	}
	if digits, ok := strings.CutPrefix(strings.ToLower(strings.TrimPrefix(text.String(), "0")), "x"); ok {
		if decoded, err := hex.DecodeString(digits); err == nil {
			return string(decoded)
		}
	}
	if item[0].is("NULL") {
		return ""
	}
	return text.String()
}
