package caller

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fixtrial/sensor"
	"io"
	"reflect"
)

// database stands in for every driver. It takes any statement, and each query finds one row.
type database struct{}

type rows struct{ isRead bool }

// Database is for the values that hold one, such as an ORM's.
func Database() *sql.DB { return sql.OpenDB(database{}) }

func standInForDatabases() {
	sql.Register("fixtrial", database{})
	sensor.Before(func(p sensor.Parameters) {
		sensor.SQLDriver, *p[0].(*string) = *p[0].(*string), "fixtrial"
	}, "sql.Open")
	sensor.Before(func(p sensor.Parameters) { *p[0].(*driver.Connector) = database{} }, "sql.OpenDB")
	// The row has whatever columns the program scans.
	sensor.Before(func(p sensor.Parameters) {
		targets := p[1].(*[]any)
		for _, target := range *targets {
			if value := reflect.ValueOf(target); value.Kind() == reflect.Pointer && !value.IsNil() {
				setColumn(value.Elem())
			}
		}
		*targets = []any{new(any)}
	}, "sql.Rows.Scan", "sql.Row.Scan")
}

func setColumn(value reflect.Value) {
	switch {
	case value.Kind() == reflect.String:
		value.SetString("1")
	case value.CanInt():
		value.SetInt(1)
	case value.CanUint():
		value.SetUint(1)
	}
}

func (self database) Connect(context.Context) (driver.Conn, error) { return self, nil }
func (self database) Driver() driver.Driver                        { return self }
func (self database) Open(string) (driver.Conn, error)             { return self, nil }
func (self database) Prepare(string) (driver.Stmt, error)          { return self, nil }
func (self database) Begin() (driver.Tx, error)                    { return self, nil }
func (database) Commit() error                                     { return nil }
func (database) Rollback() error                                   { return nil }
func (database) Close() error                                      { return nil }
func (database) NumInput() int                                     { return -1 }
func (database) CheckNamedValue(*driver.NamedValue) error          { return nil }
func (database) LastInsertId() (int64, error)                      { return 1, nil }
func (database) RowsAffected() (int64, error)                      { return 1, nil }

func (self database) Exec([]driver.Value) (driver.Result, error) { return self, outcome() }
func (database) Query([]driver.Value) (driver.Rows, error)       { return &rows{}, outcome() }

func (self database) ExecContext(context.Context, string, []driver.NamedValue) (driver.Result, error) {
	return self.Exec(nil)
}

func (self database) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return self.Query(nil)
}

func outcome() error {
	if fails("database/sql") {
		return failure()
	}
	return nil
}

func (*rows) Columns() []string { return []string{"id"} }
func (*rows) Close() error      { return nil }

func (self *rows) Next(columns []driver.Value) error {
	if self.isRead {
		return io.EOF
	}
	self.isRead, columns[0] = true, int64(1)
	return nil
}
