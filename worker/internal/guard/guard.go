// Package guard contains the ways in which users' code can end without returning.
package guard

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/jetjob/jetjob/subjects/job"
)

// maxValueBytes leaves room for the stack in an error's text.
const maxValueBytes = job.MaxErrorBytes / 2

// Call calls fn, and then always calls then: with nil if fn returned, or with an error that has
// the stack if it panicked or called runtime.Goexit. After Goexit, Call itself does not return.
func Call(fn func(), then func(crash error)) {
	var what, stack string
	defer func() {
		_ = recover() // printing a panic's value runs its methods, which may panic in turn
		if stack == "" {
			then(nil)
			return
		}
		then(errors.New(what + "\n\n" + stack))
	}()
	returned := false
	defer func() {
		if returned {
			return
		}
		what, stack = "runtime.Goexit was called", string(debug.Stack())
		if value := recover(); value != nil {
			what = fmt.Sprintf("panic with a %T", value)
			what = "panic: " + job.Cut(fmt.Sprint(value), maxValueBytes)
		}
	}()
	fn()
	returned = true
}
