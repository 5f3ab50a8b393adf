package sql_test

import (
	"testing"

	"github.com/fedquery/fedquery/internal/sqltest"
)

func TestSQLite(t *testing.T) { sqltest.Run(t, sqltest.InProcess()) }
