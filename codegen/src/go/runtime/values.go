package mcp

import (
	"encoding/json"
	"math"
	"strconv"
)

// Number is a JSON number as it was written, so that 50 and 50.0 stay apart and no digit is lost.
// The zero value is 0.
type Number struct{ text json.Number }

// Float returns value as a Number. NaN and the infinities fail when they are encoded.
func Float(value float64) Number {
	return Number{json.Number(strconv.FormatFloat(value, 'g', -1, 64))}
}

// Float64 returns the nearest float64.
func (n Number) Float64() float64 {
	value, _ := strconv.ParseFloat(n.String(), 64)
	return value
}

func (n Number) String() string {
	if n.text == "" {
		return "0"
	}
	return string(n.text)
}

func (n Number) MarshalJSON() ([]byte, error) {
	return marshal(n, asNumber)
}

func (n *Number) UnmarshalJSON(data []byte) error {
	return unmarshal(data, n, asNumber)
}

func (n Number) isWhole() bool {
	for _, char := range []byte(n.text) {
		if char == '.' || char == 'e' || char == 'E' {
			value := n.Float64()
			return value == math.Trunc(value)
		}
	}
	return true
}

// Integer is a whole [Number] of any size. As in JSON Schema, 50.0 is one.
type Integer struct{ Number }

// Int returns value as an Integer.
func Int(value int64) Integer {
	return Integer{Number{json.Number(strconv.FormatInt(value, 10))}}
}

// Int64 returns the value, and false if an int64 cannot be trusted to hold it.
func (n Integer) Int64() (int64, bool) {
	if value, err := strconv.ParseInt(n.String(), 10, 64); err == nil {
		return value, true
	}
	if value := n.Float64(); math.Abs(value) < 1<<53 {
		return int64(value), true
	}
	return 0, false
}

func (n *Integer) UnmarshalJSON(data []byte) error {
	return unmarshal(data, n, asInteger)
}

// Null is JSON's null in a field where nil means absent.
type Null struct{}

func (Null) MarshalJSON() ([]byte, error) {
	return []byte("null"), nil
}

// Ptr returns a pointer to value, for optional fields and the members of unions.
func Ptr[T any](value T) *T {
	return &value
}

// MethodInfo says who sends a method, and makes the values to decode it into.
type MethodInfo struct {
	// Kind is "request", "notification" or "input-request".
	Kind string
	// Senders holds "client", "server" or both.
	Senders []string
	// NewMessage returns a pointer to an empty request or notification.
	NewMessage func() any
	// NewResult returns a pointer to an empty result. It is nil for a notification.
	NewResult func() any
	// NewInterimResults make what may answer in place of the result.
	NewInterimResults []func() any
}

// ToolInfo makes the values to decode a tool's arguments and structured content into.
type ToolInfo struct {
	// NewArguments returns a pointer to empty arguments.
	NewArguments func() any
	// NewResult returns a pointer to an empty result. It is nil if the tool has no outputSchema.
	NewResult func() any
}

func newOf[T any]() any {
	return new(T)
}
