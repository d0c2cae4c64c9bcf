package mcp

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
)

// A union is being decoded or encoded. Its binding names each member, and then calls end. Decoding
// takes the first member that accepts the value, and encoding takes the one that is set.
type union struct {
	*codec
	// A pointer to the union's variable.
	variable any
	// The index of the value's token.
	token int
	// The key whose string tells the members apart, and the index of that string's token, or 0.
	discriminator string
	tag           int
	// Where this union's part of attempts starts.
	base int
	// Whether the next member does not apply to the value.
	skips bool
	// Whether the outcome is known, and what it is.
	done   bool
	failed *failure
	// The field that was encoded, since a member may be named more than once.
	encoded any
}

// An attempt is a member's failure, or else a tag that the union knows.
type attempt struct {
	failed *failure
	tag    string
}

// Members that overlap each decode the unions inside them, which at every level of nesting would
// multiply the time. So once that can happen, the outcome of each union is kept.
type (
	unionAt struct {
		token int
		union reflect.Type
	}
	outcome struct {
		value  any
		failed *failure
	}
)

func (c *codec) union(variable any, discriminator string) *union {
	return (&union{codec: c, variable: variable, discriminator: discriminator}).start()
}

func (u *union) start() *union {
	u.token, u.base = u.at, len(u.attempts)
	if !u.hasParts() {
		return u
	}
	u.unions++
	if tag := u.find(u.token, u.discriminator); u.tokens[tag].kind == '"' {
		u.tag = tag
	}
	if u.outcomes == nil {
		return u
	}
	if known, ok := u.outcomes[u.place()]; ok {
		reflect.ValueOf(u.variable).Elem().Set(reflect.ValueOf(known.value))
		u.done, u.failed = true, known.failed
	}
	return u
}

// hasParts reports whether the union is decoded from an array or an object that is not empty.
func (u *union) hasParts() bool {
	return !u.encoding && u.tokens[u.token].next > u.token+1
}

func (u *union) place() unionAt {
	return unionAt{u.token, reflect.TypeOf(u.variable)}
}

// tagged limits the next member to objects whose discriminator holds tag.
func (u *union) tagged(tag string) *union {
	if !u.encoding && !u.done {
		u.attempts = append(u.attempts, attempt{tag: tag})
		u.skips = u.tag == 0 || string(u.content(u.tag)) != tag
	}
	return u
}

// having limits the next member to objects that have key.
func (u *union) having(key string) *union {
	u.skips = u.skips || !u.encoding && !u.done && u.find(u.token, key) == 0
	return u
}

// tries reports whether to decode the next member, and moves to the value.
func (u *union) tries() bool {
	applies := !u.done && !u.skips
	u.skips, u.at = false, u.token
	return applies
}

// decodeMember reports whether the member accepts the value.
func decodeMember[T any](u *union, at *T, bind binding[T]) bool {
	unionsBefore := u.unions
	failed := bind(at, u.codec)
	if u.done = failed == nil; u.done {
		return true
	}
	u.attempts = append(u.attempts, attempt{failed: failed})
	if u.unions != unionsBefore && u.outcomes == nil {
		u.outcomes = map[unionAt]outcome{}
	}
	return false
}

// member binds a field that is nil unless that member is chosen.
func member[T any](u *union, at *T, bind binding[T]) {
	switch {
	case !u.encoding:
		if u.tries() && !decodeMember(u, at, bind) {
			var zero T
			*at = zero
		}
	case isNil(at):
	case !u.done:
		u.done, u.encoded, u.failed = true, at, bind(at, u.codec)
	case u.encoded != any(at):
		u.failed = invalid("more than one member of the union is set")
	}
}

// A choice holds the member of a union of scalars. It has no pointer, so == compares the values.
type choice struct {
	// Members count from 1, so the zero choice has none.
	member int
	// A string or an integer, such as a request's id, is kept as text, which saves an allocation.
	text  string
	value any
}

func (c choice) String() string {
	if c.value == nil {
		return c.text
	}
	return fmt.Sprint(c.value)
}

func choose[T any](member int, value T) choice {
	switch held := any(&value).(type) {
	case *string:
		return choice{member: member, text: *held}
	case *Integer:
		return choice{member: member, text: held.String()}
	}
	return choice{member: member, value: value}
}

func chosen[T any](from choice, member int) (value T, ok bool) {
	if from.member != member {
		return value, false
	}
	switch held := any(&value).(type) {
	case *string:
		*held = from.text
	case *Integer:
		held.text = json.Number(from.text)
	default:
		value = from.value.(T)
	}
	return value, true
}

func scalarMember[T comparable](u *union, at *choice, member int, bind binding[T]) {
	if u.encoding && at.member == member && !u.done {
		value, _ := chosen[T](*at, member)
		u.done, u.failed = true, encodeValue(value, bind, u.codec)
	} else if !u.encoding && u.tries() {
		spare := borrow[T](u.codec)
		accepts := decodeMember(u, spare, bind)
		if value := giveBack(u.codec, spare); accepts {
			*at = choose(member, value)
		}
	}
}

func (u *union) end() *failure {
	if !u.done && u.encoding {
		return invalid("no member of the union is set")
	}
	if !u.done {
		u.failed = u.closest()
	}
	u.attempts = u.attempts[:u.base]
	if u.outcomes != nil && u.hasParts() {
		u.outcomes[u.place()] = outcome{reflect.ValueOf(u.variable).Elem().Interface(), u.failed}
	}
	return u.failed
}

// closest explains the union's failure by the member that came nearest.
func (u *union) closest() *failure {
	var nearest *failure
	var kinds, tags []string
	for _, each := range u.attempts[u.base:] {
		switch failed := each.failed; {
		case failed == nil:
			tags = append(tags, strconv.Quote(each.tag))
		case failed.expected != "":
			kinds = append(kinds, failed.expected)
		case nearest == nil || failed.distance() < nearest.distance():
			nearest = failed
		}
	}
	switch {
	case nearest != nil:
		return nearest
	case tags == nil:
		return expected(kinds...)
	case u.tokens[u.token].kind == '{':
		return expected(tags...).under(u.discriminator)
	}
	return expected(append(kinds, "an object")...)
}
