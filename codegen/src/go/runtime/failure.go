package mcp

import (
	"fmt"
	"strings"
)

// ValidationError says where a value breaks the schema, and how.
type ValidationError struct {
	// Path is a JSON Pointer into the value that was decoded or encoded.
	Path    string
	Message string

	cause error
}

func (e *ValidationError) Error() string {
	if e.Path == "" {
		return e.Message
	}
	return e.Path + ": " + e.Message
}

// Unwrap returns the error of encoding/json, if it could not encode a value in a field of type any.
func (e *ValidationError) Unwrap() error {
	return e.cause
}

// A failure is a ValidationError on its way up. It never changes, so it can be shared.
type failure struct {
	// If inner is set, the failure is that one, in the value of key.
	inner *failure
	key   string

	message string
	cause   error
	// What was expected, if the value is of another kind altogether.
	expected string
	// Whether the value lacks a key or fails as a whole, so that it was hardly meant as this member.
	poorMatch bool
}

// Unions run into these all the time, so they are made once.
var (
	notNull    = expected("null")
	notBool    = expected("a boolean")
	notString  = expected("a string")
	notNumber  = expected("a number")
	notInteger = expected("an integer")
	notArray   = expected("an array")
	notObject  = expected("an object")
	notAllowed = invalid("not allowed here")
	notPresent = invalid("required, but missing")
	tooDeep    = invalid("nested more than %d levels deep", maxDepth)
)

func invalid(format string, arguments ...any) *failure {
	return &failure{message: fmt.Sprintf(format, arguments...)}
}

func expected(kinds ...string) *failure {
	var distinct []string
	seen := map[string]bool{}
	for _, kind := range kinds {
		if !seen[kind] {
			distinct, seen[kind] = append(distinct, kind), true
		}
	}
	choice := strings.Join(distinct, " or ")
	return &failure{message: "expected " + choice, expected: choice}
}

func missing(key string) *failure {
	return &failure{inner: notPresent, key: key, poorMatch: true}
}

// under moves the failure, if there is one, into the value of key.
func (f *failure) under(key string) *failure {
	if f == nil {
		return nil
	}
	return &failure{inner: f, key: key}
}

// distance says how unlikely it is that the value was meant as the member that failed in this way.
func (f *failure) distance() int {
	if f.poorMatch {
		return 2
	}
	if f.inner != nil && f.inner.poorMatch {
		return 1
	}
	return 0
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// export returns a *ValidationError, or nil if there is no failure.
func (f *failure) export() error {
	if f == nil {
		return nil
	}
	var path strings.Builder
	for ; f.inner != nil; f = f.inner {
		path.WriteString("/" + pointerEscapes.Replace(f.key))
	}
	if f == tooDeep {
		// A path of that length would bury the message.
		path.Reset()
	}
	return &ValidationError{path.String(), f.message, f.cause}
}
