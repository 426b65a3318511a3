package sqlite

import (
	"context"
	"database/sql"
	"errors"
)

// Conn is a connection that prepares each statement once. Its statements take
// no context: watching one costs a goroutine, more than most of them take.
type Conn struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

// Row is one row of a result.
type Row interface{ Scan(dest ...any) error }

func (c *Conn) prepare(query string) (*sql.Stmt, error) {
	if stmt, ok := c.statements[query]; ok {
		return stmt, nil
	}
	stmt, err := c.conn.PrepareContext(context.Background(), query)
	if err != nil {
		return nil, err
	}
	c.statements[query] = stmt
	return stmt, nil
}

// Run runs a statement and returns its effect.
func (c *Conn) Run(query string, args ...any) (sql.Result, error) {
	stmt, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return stmt.Exec(args...)
}

// Exec runs a statement.
func (c *Conn) Exec(query string, args ...any) error {
	_, err := c.Run(query, args...)
	return err
}

// Changed runs a statement and returns how many rows it changed.
func (c *Conn) Changed(query string, args ...any) (int, error) {
	result, err := c.Run(query, args...)
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}

// Row returns a query's first row. Its Scan gives [sql.ErrNoRows] if there is none.
func (c *Conn) Row(query string, args ...any) Row {
	stmt, err := c.prepare(query)
	if err != nil {
		return failedRow{err}
	}
	return stmt.QueryRow(args...)
}

type failedRow struct{ err error }

func (r failedRow) Scan(...any) error { return r.err }

// Found turns the error of a Scan into whether there was a row.
func Found(err error) (bool, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// Each calls fn for each row of a query.
func (c *Conn) Each(fn func(Row) error, query string, args ...any) error {
	stmt, err := c.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := fn(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// All returns the rows of a query as values.
func All[T any](c *Conn, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	values := []T{}
	err := c.Each(func(row Row) error {
		value, err := scan(row)
		if err != nil {
			return err
		}
		values = append(values, value)
		return nil
	}, query, args...)
	return values, err
}

func (c *Conn) transact(ctx context.Context, begin string, fn func(*Conn) error) error {
	committed := false
	defer func() {
		if !committed {
			_ = c.Exec("ROLLBACK") // fails only if SQLite has rolled back already
		}
	}()
	if err := c.begin(ctx, begin); err != nil {
		return err
	}
	if err := fn(c); err != nil {
		return err
	}
	if err := c.Exec("COMMIT"); err != nil {
		return err
	}
	committed = true
	return nil
}

// begin waits for another process's write in several turns, since SQLite's own
// wait cannot be cancelled. Together they outlast the largest write that we make.
func (c *Conn) begin(ctx context.Context, statement string) error {
	const turns = 6
	for turn := 1; ctx.Err() == nil; turn++ {
		err := c.Exec(statement)
		if !isBusy(err) || turn == turns {
			return err
		}
	}
	return ctx.Err()
}

func (c *Conn) close() error {
	for _, stmt := range c.statements {
		_ = stmt.Close()
	}
	return c.conn.Close()
}
