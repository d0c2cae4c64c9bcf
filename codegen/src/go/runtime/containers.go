package mcp

import (
	"sort"
	"strconv"
)

var notSet = invalid("expected a value, not nil")

func pointerTo[T any](bind binding[T]) binding[*T] {
	return func(at **T, c *codec) *failure { return bindPointer(at, bind, c) }
}

func bindPointer[T any](at **T, bind binding[T], c *codec) *failure {
	if !c.encoding {
		*at = new(T)
	} else if *at == nil {
		return notSet
	}
	return bind(*at, c)
}

// nullable binds a pointer that is nil for null.
func nullable[T any](bind binding[T]) binding[*T] {
	return func(at **T, c *codec) *failure {
		if c.encoding && *at == nil || !c.encoding && c.kind() == 'n' {
			return asNull(nil, c)
		}
		return bindPointer(at, bind, c)
	}
}

// sliceOf encodes a nil slice as [], never as null.
func sliceOf[T any](bind binding[T]) binding[[]T] {
	return func(at *[]T, c *codec) *failure {
		if c.encoding {
			return encodeSlice(*at, bind, c)
		}
		return decodeSlice(at, bind, c)
	}
}

func decodeSlice[T any](at *[]T, bind binding[T], c *codec) *failure {
	if c.kind() != '[' {
		return notArray
	}
	items, item := make([]T, c.length(c.at)), c.at+1
	for i := range items {
		c.at, item = item, c.tokens[item].next
		if failed := bind(&items[i], c); failed != nil {
			return failed.under(strconv.Itoa(i))
		}
	}
	*at = items
	return nil
}

func encodeSlice[T any](items []T, bind binding[T], c *codec) *failure {
	if failed := c.open('['); failed != nil {
		return failed
	}
	for i := range items {
		if failed := bind(&items[i], c); failed != nil {
			return failed.under(strconv.Itoa(i))
		}
		c.write(",")
	}
	c.close(']')
	return nil
}

func atMost[T any](most int, bind binding[[]T]) binding[[]T] {
	return func(at *[]T, c *codec) *failure {
		failed := bind(at, c)
		if failed == nil && len(*at) > most {
			return invalid("expected at most %d items, not %d", most, len(*at))
		}
		return failed
	}
}

// mapOf encodes a nil map as {}, never as null.
func mapOf[T any](bind binding[T]) binding[map[string]T] {
	return func(at *map[string]T, c *codec) *failure {
		if c.encoding {
			return encodeMap(*at, bind, c)
		}
		o := c.object(0)
		*at = make(map[string]T, o.untaken)
		return undeclared(o, at, bind)
	}
}

func encodeMap[T any](entries map[string]T, bind binding[T], c *codec) *failure {
	o := c.object(len(entries))
	return undeclared(o, &entries, bind)
}

// sortedKeys appends to keys. The order makes the same value give the same text, or the same error.
func sortedKeys[T any](keys []string, entries map[string]T) []string {
	for key := range entries {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	return keys
}
