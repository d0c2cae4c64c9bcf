package mcp

import (
	"fmt"
	"reflect"
	"sort"
	"strconv"
)

// mapOf encodes a nil map as {}, never as null.
func mapOf[T any](bind func(*T) binding) func(*map[string]T) binding {
	return func(at *map[string]T) binding {
		return binding{
			decode: func(value any) *ValidationError {
				entries, ok := value.(map[string]any)
				if !ok {
					return expected("an object")
				}
				*at = make(map[string]T, len(entries))
				for _, key := range sortedKeys(entries) {
					var decoded T
					if fault := bind(&decoded).decode(entries[key]); fault != nil {
						return fault.under(key)
					}
					(*at)[key] = decoded
				}
				return nil
			},
			encode: func() (any, *ValidationError) {
				entries := make(map[string]any, len(*at))
				for _, key := range sortedKeys(*at) {
					entry := (*at)[key]
					var fault *ValidationError
					if entries[key], fault = bind(&entry).encode(); fault != nil {
						return nil, fault.under(key)
					}
				}
				return entries, nil
			},
		}
	}
}

// sortedKeys makes the same value fail in the same place each time.
func sortedKeys[T any](entries map[string]T) []string {
	keys := make([]string, 0, len(entries))
	for key := range entries {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	return keys
}

type property struct {
	key string
	binding
	required  bool
	absent    bool
	keepsNull bool
	onAbsent  func()
}

func required[T any](key string, at *T, bind func(*T) binding) property {
	return property{key: key, binding: bind(at), required: true}
}

// optional binds a pointer, slice, map or interface that is nil when the key is absent.
func optional[T any](key string, at *T, bind func(*T) binding) property {
	bound := bind(at)
	if untyped, ok := any(at).(*any); ok {
		decode := bound.decode
		bound.decode = func(value any) *ValidationError {
			fault := decode(value)
			if value == nil {
				*untyped = Null{}
			}
			return fault
		}
	}
	return property{key: key, binding: bound, absent: isNil(at)}
}

// An arrival notes how a property that has a fallback was decoded, so that nothing is lost.
type arrival uint8

const (
	arrivedEmpty arrival = iota + 1
	arrivedAbsent
)

// defaulted is a string whose zero value is encoded as fallback. If it is optional and absent, it
// reads as fallback.
func defaulted[T ~string](key string, at *T, arrived *arrival, fallback T, required bool, bind func(*T) binding) property {
	bound := bind(at)
	if *at == "" && *arrived != arrivedEmpty {
		bound.encode = bind(&fallback).encode
	}
	decode := func(value any) *ValidationError {
		if value == "" {
			*arrived = arrivedEmpty
		}
		return bound.decode(value)
	}
	return property{
		key:      key,
		binding:  binding{decode, bound.encode},
		required: required,
		absent:   *arrived == arrivedAbsent && *at == fallback,
		onAbsent: func() { *at, *arrived = fallback, arrivedAbsent },
	}
}

// orNull reads null as an absent key. The null stays among the undeclared keys, to be encoded again.
func (p property) orNull() property {
	p.keepsNull = true
	return p
}

// constant is a required property that needs no field.
func constant[T comparable](key string, value T) property {
	return required(key, &value, exactly(value))
}

func isNil(at any) bool {
	return reflect.ValueOf(at).Elem().IsNil()
}

func missing(key string) *ValidationError {
	fault := invalid("required, but missing").under(key)
	fault.poorMatch = true
	return fault
}

func closedObject(properties ...property) binding {
	return object(new(map[string]struct{}), asNothing, properties...)
}

// object binds the properties, and every other key to an entry of extra.
func object[T any](extra *map[string]T, bind func(*T) binding, properties ...property) binding {
	rest := mapOf(bind)(extra)
	decode := func(value any) *ValidationError {
		entries, ok := value.(map[string]any)
		if !ok {
			return expected("an object")
		}
		for _, each := range properties {
			if _, present := entries[each.key]; each.required && !present {
				return missing(each.key)
			}
		}
		undeclared := make(map[string]any, len(entries))
		for key, entry := range entries {
			undeclared[key] = entry
		}
		for _, each := range properties {
			if entry, present := entries[each.key]; present && (entry != nil || !each.keepsNull) {
				if fault := each.decode(entry); fault != nil {
					return fault.under(each.key)
				}
				delete(undeclared, each.key)
			} else if each.onAbsent != nil {
				each.onAbsent()
			}
		}
		if len(undeclared) == 0 {
			return nil
		}
		return rest.decode(undeclared)
	}
	encode := func() (any, *ValidationError) {
		encoded, fault := rest.encode()
		if fault != nil {
			return nil, fault
		}
		entries := encoded.(map[string]any)
		for _, each := range properties {
			if entry, taken := entries[each.key]; taken && (entry != nil || !each.keepsNull) {
				return nil, invalid("declared, so it cannot be an extra key").under(each.key)
			}
			if each.absent {
				continue
			}
			if entries[each.key], fault = each.encode(); fault != nil {
				return nil, fault.under(each.key)
			}
		}
		return entries, nil
	}
	return binding{decode, encode}
}

// A rule says when to try one member of a union. It changes the union only if it accepts the value.
type rule struct {
	binding
	// What tells the member from the others, since one member may have several rules.
	identity  any
	chosen    bool
	tag, hint *string
}

// member binds a field that is nil unless that member is chosen.
func member[T any](at *T, bind func(*T) binding) rule {
	decode := func(value any) *ValidationError {
		var decoded T
		fault := bind(&decoded).decode(value)
		if fault == nil {
			*at = decoded
		}
		return fault
	}
	encode := func() (any, *ValidationError) { return bind(at).encode() }
	return rule{binding: binding{decode, encode}, identity: at, chosen: !isNil(at)}
}

// A choice holds the member of a union of scalars. It has no pointer, so == compares the values.
type choice struct {
	// Members count from 1, so the zero choice has none.
	member int
	value  any
}

func (c choice) String() string {
	return fmt.Sprint(c.value)
}

func chosen[T any](from choice, member int) (value T, ok bool) {
	if from.member != member {
		return value, false
	}
	return from.value.(T), true
}

func scalarMember[T comparable](at *choice, member int, bind func(*T) binding) rule {
	held, isChosen := chosen[T](*at, member)
	inner := bind(&held)
	decode := func(value any) *ValidationError {
		fault := inner.decode(value)
		if fault == nil {
			*at = choice{member, held}
		}
		return fault
	}
	return rule{binding: binding{decode, inner.encode}, identity: member, chosen: isChosen}
}

// tagged limits the rule to objects whose discriminator holds tag.
func (r rule) tagged(tag string) rule {
	r.tag = &tag
	return r
}

// having limits the rule to objects that have key.
func (r rule) having(key string) rule {
	r.hint = &key
	return r
}

// union decodes into the first member that accepts the value, and encodes the one that is set.
func union(discriminator string, rules ...rule) binding {
	decode := func(value any) *ValidationError {
		entries, _ := value.(map[string]any)
		var faults []*ValidationError
		for _, each := range rules {
			if each.tag != nil && entries[discriminator] != *each.tag {
				continue
			}
			if each.hint != nil {
				if _, present := entries[*each.hint]; !present {
					continue
				}
			}
			fault := each.decode(value)
			if fault == nil {
				return nil
			}
			faults = append(faults, fault)
		}
		return closest(faults, entries, discriminator, rules)
	}
	encode := func() (any, *ValidationError) {
		var chosen *rule
		for i, each := range rules {
			if !each.chosen {
				continue
			}
			if chosen != nil && chosen.identity != each.identity {
				return nil, invalid("more than one member of the union is set")
			}
			chosen = &rules[i]
		}
		if chosen == nil {
			return nil, invalid("no member of the union is set")
		}
		return chosen.encode()
	}
	return binding{decode, encode}
}

// closest explains a union's failure by the member that came nearest.
func closest(faults []*ValidationError, entries map[string]any, discriminator string, rules []rule) *ValidationError {
	var nearest *ValidationError
	var kinds, tags []string
	for _, fault := range faults {
		if fault.expected != "" {
			kinds = append(kinds, fault.expected)
		} else if nearest == nil || nearest.poorMatch && !fault.poorMatch {
			nearest = fault
		}
	}
	if nearest != nil {
		return nearest
	}
	for _, each := range rules {
		if each.tag != nil {
			tags = append(tags, strconv.Quote(*each.tag))
			kinds = append(kinds, "an object")
		}
	}
	if entries != nil && tags != nil {
		return expected(tags...).under(discriminator)
	}
	return expected(kinds...)
}
