// Package panics turns a panic into an error, so that a bug in one query, member or library does not end the process.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Error is a panic that was caught. The stack is kept out of the message, which may be sent to a client.
type Error struct {
	Value any
	Stack []byte
}

func (e *Error) Error() string { return fmt.Sprintf("internal error (panic): %v", e.Value) }

// Catch stops a panic and stores it in *err. It must be deferred directly: defer panics.Catch(&err).
func Catch(err *error) {
	if value := recover(); value != nil {
		*err = &Error{Value: value, Stack: debug.Stack()}
	}
}

// Call returns the error of f, or its panic as an error.
func Call(f func() error) (err error) {
	defer Catch(&err)
	return f()
}

// Guard returns f with its panic turned into an error, for errgroup: group.Go(panics.Guard(f)).
func Guard(f func() error) func() error {
	return func() error { return Call(f) }
}

// Go runs f on a new goroutine, and then calls done there with the error of f, which may be nil, or with its panic.
func Go(f func() error, done func(error)) {
	go func() { done(Call(f)) }()
}
