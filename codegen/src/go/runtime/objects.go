package mcp

import "reflect"

// An object is being decoded or encoded. Its binding names each property, and ends with undeclared
// or closed. After a failure, the remaining properties are skipped.
type object struct {
	*codec
	// Where this object's part of entries or declared starts.
	base int
	// How many entries no property has taken. When encoding, those are the undeclared ones.
	untaken int
	failed  *failure
}

// An entry is a key of an object that is being decoded.
type entry struct {
	// The index of the key's token, which the value's follows.
	token int
	// The length of the key, or taken.
	length int
}

const taken = -1

// A declaration is a property of an object that is being encoded.
type declaration struct {
	key string
	// Whether the property reads null as absent, and whether it was written.
	keepsNull, written bool
}

// object starts one. To encode it, extras is the number of its undeclared keys.
func (c *codec) object(extras int) *object {
	return (&object{codec: c, untaken: extras}).start()
}

func (o *object) start() *object {
	c := o.codec
	if c.encoding {
		o.base, o.failed = len(c.declared), c.open('{')
		return o
	}
	if o.base = len(c.entries); c.kind() != '{' {
		o.failed = notObject
		return o
	}
	for key, end := c.at+1, c.tokens[c.at].next; key < end; key = c.tokens[key+1].next {
		c.entries = append(c.entries, entry{key, len(c.content(key))})
	}
	o.untaken = len(c.entries) - o.base
	return o
}

// take moves to the value of key, and reports whether there is one. Of several, the last counts.
// With keepsNull, a null is left among the undeclared keys, to be encoded again.
func (o *object) take(key string, keepsNull bool) (found bool) {
	if o.untaken == 0 {
		return false
	}
	entries, isKept := o.entries[o.base:], false
	for i := len(entries) - 1; i >= 0; i-- {
		entry := &entries[i]
		if entry.length != len(key) || string(o.content(entry.token)) != key {
			continue
		}
		if !found && !isKept {
			o.at = entry.token + 1
			if isKept = keepsNull && o.kind() == 'n'; isKept {
				continue
			}
			found = true
		}
		entry.length = taken
		o.untaken--
	}
	return found
}

// enter reports whether there is a value to bind for key. When encoding, isSet says if there is.
func (o *object) enter(key string, isSet, keepsNull bool) bool {
	if o.failed != nil {
		return false
	}
	if !o.encoding {
		return o.take(key, keepsNull)
	}
	if o.untaken > 0 {
		o.declared = append(o.declared, declaration{key, keepsNull, isSet})
	}
	if isSet {
		o.writeKey(key)
	}
	return isSet
}

// enterRequired looks for key even after a failure, since a missing key is the best explanation.
func (o *object) enterRequired(key string) bool {
	if o.encoding {
		return o.enter(key, true, false)
	}
	if o.failed != nil && (o.failed == notObject || o.failed.poorMatch) {
		return false
	}
	if !o.take(key, false) {
		o.failed = missing(key)
	}
	return o.failed == nil
}

func (o *object) leave(key string, failed *failure) {
	if failed != nil {
		o.failed = failed.under(key)
	} else if o.encoding {
		o.write(",")
	}
}

func required[T any](o *object, key string, at *T, bind binding[T]) {
	if o.enterRequired(key) {
		o.leave(key, bind(at, o.codec))
	}
}

// constant is a required property that needs no field.
func constant[T string | bool](o *object, key string, value T) {
	if o.enterRequired(key) {
		o.leave(key, literal(value, o.codec))
	}
}

// optional binds a pointer, slice, map or interface that is nil when the key is absent.
func optional[T any](o *object, key string, at *T, bind binding[T]) {
	if !o.enter(key, o.encoding && !isNil(at), false) {
		return
	}
	o.leave(key, bind(at, o.codec))
	if untyped, ok := any(at).(*any); ok && *untyped == nil {
		*untyped = Null{}
	}
}

// optionalOrNull is like optional, but reads null as an absent key.
func optionalOrNull[T any](o *object, key string, at *T, bind binding[T]) {
	if o.enter(key, o.encoding && !isNil(at), true) {
		o.leave(key, bind(at, o.codec))
	}
}

func isNil(at any) bool {
	return reflect.ValueOf(at).Elem().IsNil()
}

// An arrival notes how a property that has a fallback was decoded, so that nothing is lost.
type arrival uint8

const (
	arrivedEmpty arrival = iota + 1
	arrivedAbsent
)

// A presence says what a property that has a fallback may be, other than a string.
type presence uint8

const (
	neverAbsent presence = iota
	maybeAbsent
	maybeAbsentOrNull
)

// defaulted is a string whose zero value is encoded as fallback. If absent, it reads as fallback.
func defaulted[T ~string](o *object, key string, at *T, arrived *arrival, fallback T, allowed presence, bind binding[T]) {
	var isPresent bool
	if allowed == neverAbsent {
		isPresent = o.enterRequired(key)
	} else {
		isPresent = o.enter(key, *arrived != arrivedAbsent || *at != fallback, allowed == maybeAbsentOrNull)
	}
	switch {
	case !isPresent && !o.encoding:
		*at, *arrived = fallback, arrivedAbsent
	case !isPresent:
	case o.encoding && *at == "" && *arrived != arrivedEmpty:
		o.leave(key, literal(string(fallback), o.codec))
	default:
		if o.leave(key, bind(at, o.codec)); *at == "" && !o.encoding {
			*arrived = arrivedEmpty
		}
	}
}

// closed ends an object that allows no other keys.
func closed(o *object) *failure {
	var none map[string]struct{}
	return undeclared(o, &none, asNothing)
}

// undeclared ends an object, and binds every other key to an entry of extra.
func undeclared[T any](o *object, extra *map[string]T, bind binding[T]) *failure {
	if !o.encoding {
		if o.failed == nil && o.untaken > 0 {
			o.failed = decodeEntries(o, extra, bind)
		}
		o.entries = o.entries[:o.base]
		return o.failed
	}
	if o.failed == nil && len(*extra) > 0 {
		o.failed = encodeEntries(o, *extra, bind)
	}
	o.declared = o.declared[:o.base]
	o.close('}')
	return o.failed
}

func decodeEntries[T any](o *object, into *map[string]T, bind binding[T]) *failure {
	if *into == nil {
		*into = make(map[string]T, o.untaken)
	}
	for _, entry := range o.entries[o.base:] {
		if entry.length == taken {
			continue
		}
		o.at = entry.token + 1
		key := string(o.content(entry.token))
		value, failed := decodeValue(bind, o.codec)
		if failed != nil {
			return failed.under(key)
		}
		(*into)[key] = value
	}
	return nil
}

func encodeEntries[T any](o *object, entries map[string]T, bind binding[T]) *failure {
	for _, key := range sortedKeys(make([]string, 0, 8), entries) {
		start := len(o.out)
		o.writeKey(key)
		valueStart := len(o.out)
		if failed := encodeValue(entries[key], bind, o.codec); failed != nil {
			return failed.under(key)
		}
		isNull := string(o.out[valueStart:]) == "null"
		o.write(",")
		for _, property := range o.declared[o.base:] {
			if property.key != key {
				continue
			}
			if !isNull || !property.keepsNull {
				return invalid("declared, so it cannot be an extra key").under(key)
			}
			if property.written {
				o.out = o.out[:start]
			}
		}
	}
	return nil
}
