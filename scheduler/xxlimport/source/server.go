package source

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/jetjob/jetjob/scheduler/xxlimport"
)

// Server is a MySQL or MariaDB that holds XXL-JOB's database.
type Server struct {
	// DSN is written USER[:PASSWORD]@tcp(HOST:PORT)/DATABASE, with the options of go-sql-driver/mysql.
	DSN string
	// Password and Database, if set, replace those of the DSN.
	Password, Database string
	// Users asks for the table of users too.
	Users bool
}

// Read takes one consistent snapshot, which needs only the privilege SELECT and locks nothing.
// No error holds the password.
func (s Server) Read(ctx context.Context) (*xxlimport.Database, error) {
	config, err := mysql.ParseDSN(s.DSN)
	if err != nil || config.Net != "tcp" && config.Net != "unix" {
		return nil, errors.New("the DSN is not of the form USER@tcp(HOST:PORT)/DATABASE") // the driver's words may quote any part of it
	}
	config.Passwd, config.DBName = cmp.Or(s.Password, config.Passwd), cmp.Or(s.Database, config.DBName, "xxl_job")
	config.Timeout, config.ReadTimeout = cmp.Or(config.Timeout, 10*time.Second), cmp.Or(config.ReadTimeout, time.Minute)
	config.ParseTime, config.Logger = false, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector)
	defer pool.Close()
	tx, err := pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // nothing was written

	names := []string{appTable, jobTable, scriptTable}
	if s.Users {
		names = append(names, userTable)
	}
	found := tables{}
	for _, name := range names {
		t, err := readTable(ctx, tx, name)
		const noSuchTable = 1146
		if err != nil && !errors.Is(err, &mysql.MySQLError{Number: noSuchTable}) {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		found[name] = t
	}
	return found.database()
}

func readTable(ctx context.Context, tx *sql.Tx, name string) (*table, error) {
	rows, err := tx.QueryContext(ctx, "SELECT * FROM "+name)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	t := newTable(name, columns)
	cells, targets, values := make([]sql.NullString, len(columns)), make([]any, len(columns)), make([]string, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		for i, cell := range cells {
			values[i] = cell.String
		}
		if err := t.add(columns, values); err != nil {
			return nil, err
		}
	}
	return t, rows.Err()
}
