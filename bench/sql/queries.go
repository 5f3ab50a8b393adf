package main

import (
	"context"
	_ "embed"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/tools/txtar"

	"github.com/fedquery/fedquery"
)

//go:embed queries.txtar
var archive []byte

// mostNumber is the largest value of $1, which is a key of customers, orders and products alike.
const mostNumber = 50_000

type query struct{ name, sparql, sql string }

func queries(wanted *regexp.Regexp) (all []query) {
	files := txtar.Parse(archive).Files
	for i := 0; i < len(files); i += 2 {
		name := strings.TrimSuffix(files[i].Name, ".rq")
		if wanted.MatchString(name) {
			all = append(all, query{name, prefixes + string(files[i].Data), string(files[i+1].Data)})
		}
	}
	return all
}

// A runner answers a query for one value of $1. It gives take each row as texts, with "" for no value.
type runner func(number int, take func(row []string)) error

// throughEngine sends the number in the query's text, so the engine parses and plans each run.
func (q query) throughEngine(ctx context.Context, engine *fedquery.Engine) runner {
	return func(number int, take func([]string)) error {
		result, err := engine.Query(ctx, strings.ReplaceAll(q.sparql, "$1", strconv.Itoa(number)))
		if err != nil {
			return err
		}
		vars := result.Vars()
		texts := make([]string, len(vars))
		for row, err := range result.Rows() {
			if err != nil {
				return err
			}
			for i, name := range vars {
				texts[i] = row.Get(name).Value()
			}
			take(texts)
		}
		return nil
	}
}

// prepared has the server parse the SQL once, and lets it keep a plan.
func (q query) prepared(ctx context.Context, conn *pgconn.PgConn) (runner, error) {
	statement, err := conn.Prepare(ctx, q.name, q.sql, nil)
	return func(number int, take func([]string)) error {
		return read(conn.ExecStatement(ctx, statement, q.parameters(number), nil, nil), take)
	}, err
}

// unprepared has the server parse and plan the SQL in each run.
func (q query) unprepared(ctx context.Context, conn *pgconn.PgConn) runner {
	return func(number int, take func([]string)) error {
		return read(conn.ExecParams(ctx, q.sql, q.parameters(number), nil, nil, nil), take)
	}
}

func (q query) parameters(number int) [][]byte {
	if !strings.Contains(q.sql, "$1") {
		return nil
	}
	return [][]byte{[]byte(strconv.Itoa(number))}
}

func read(result *pgconn.ResultReader, take func([]string)) error {
	var texts []string
	for result.NextRow() {
		texts = texts[:0]
		for _, value := range result.Values() {
			texts = append(texts, string(value))
		}
		take(texts)
	}
	_, err := result.Close()
	return err
}
