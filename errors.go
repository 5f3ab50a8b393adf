package fedquery

import (
	"errors"

	"github.com/fedquery/fedquery/exec"
	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/diag"
)

// InputError is a fault in a query, a description, a data file or an option. Find it with [errors.As]. Its fields
// File, Line and Column give the place where that is known, and Message gives the cause.
type InputError = diag.Error

// MemberError is the failure of a member. Find it with [errors.As]. Its field Member is the service IRI, and Err is
// the cause.
type MemberError = exec.MemberError

var (
	// ErrPartial ends an answer from which something was left out on purpose, such as a call that the description
	// says to skip. All other rows have been delivered, and [Result.Warnings] says what is missing.
	ErrPartial = errors.New("the answer is partial")
	// ErrMemory is wrapped by the error of a query that needs more than [Options.MaxMemory].
	ErrMemory = budget.ErrMemory
)
