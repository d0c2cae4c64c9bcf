package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A binding ties a Go variable to its JSON form, and checks the schema in both directions.
//
// Text is parsed once, into plain maps and slices. Decoding into structs with encoding/json would
// match keys in any case, take null for anything and drop what it does not know.
type binding struct {
	decode func(value any) *ValidationError
	encode func() (any, *ValidationError)
}

func marshal(from binding) ([]byte, error) {
	value, fault := from.encode()
	if fault != nil {
		return nil, fault
	}
	return json.Marshal(value)
}

// unmarshal replaces all of *into, or on failure none of it.
func unmarshal[T any](data []byte, into *T, bind func(*T) binding) error {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	var decoded T
	if fault := bind(&decoded).decode(value); fault != nil {
		return fault
	}
	*into = decoded
	return nil
}

func invalid(format string, arguments ...any) *ValidationError {
	return &ValidationError{Message: fmt.Sprintf(format, arguments...)}
}

func expected(kinds ...string) *ValidationError {
	var distinct []string
	for _, kind := range kinds {
		if !contains(distinct, kind) {
			distinct = append(distinct, kind)
		}
	}
	choice := strings.Join(distinct, " or ")
	return &ValidationError{Message: "expected " + choice, expected: choice}
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// under moves the fault into the value of key.
func (e *ValidationError) under(key string) *ValidationError {
	return &ValidationError{Path: "/" + pointerEscapes.Replace(key) + e.Path, Message: e.Message}
}

func contains[T comparable](list []T, wanted T) bool {
	for _, each := range list {
		if each == wanted {
			return true
		}
	}
	return false
}

// scalar binds a variable that holds the parsed value itself, if allows agrees.
func scalar[T any](at *T, kind string, allows func(T) bool) binding {
	return binding{
		decode: func(value any) *ValidationError {
			typed, ok := value.(T)
			if !ok || allows != nil && !allows(typed) {
				return expected(kind)
			}
			*at = typed
			return nil
		},
		encode: func() (any, *ValidationError) {
			if allows != nil && !allows(*at) {
				return nil, expected(kind)
			}
			return *at, nil
		},
	}
}

// checked adds a constraint on the variable that inner binds.
func checked(inner binding, check func() *ValidationError) binding {
	return binding{
		decode: func(value any) *ValidationError {
			if fault := inner.decode(value); fault != nil {
				return fault
			}
			return check()
		},
		encode: func() (any, *ValidationError) {
			if fault := check(); fault != nil {
				return nil, fault
			}
			return inner.encode()
		},
	}
}

func asAny(at *any) binding {
	return binding{
		decode: func(value any) *ValidationError { *at = value; return nil },
		encode: func() (any, *ValidationError) { return *at, nil },
	}
}

func asNothing(*struct{}) binding {
	return checked(asAny(new(any)), func() *ValidationError { return invalid("not allowed here") })
}

func asNull(*Null) binding {
	var value any
	return checked(asAny(&value), func() *ValidationError {
		if value != nil {
			return expected("null")
		}
		return nil
	})
}

func asBool(at *bool) binding {
	return scalar(at, "a boolean", nil)
}

func asString(at *string) binding {
	return scalar(at, "a string", nil)
}

func asNumber(at *Number) binding {
	return scalar(&at.text, "a number", func(text json.Number) bool {
		return text != "NaN" && !strings.HasSuffix(string(text), "Inf")
	})
}

func asInteger(at *Integer) binding {
	return scalar(&at.text, "an integer", func(text json.Number) bool { return Number{text}.isWhole() })
}

func exactly[T comparable](constant T) func(*T) binding {
	return func(at *T) binding {
		return scalar(at, fmt.Sprintf("%#v", constant), func(value T) bool { return value == constant })
	}
}

// exactNumber encodes the zero Number as constant, so that nobody has to fill it in.
func exactNumber(constant json.Number) func(*Number) binding {
	allows := func(text json.Number) bool { return Number{text}.Float64() == Number{constant}.Float64() }
	return func(at *Number) binding {
		bound := scalar(&at.text, string(constant), allows)
		if at.text == "" {
			bound.encode = func() (any, *ValidationError) { return constant, nil }
		}
		return bound
	}
}

func enum[T ~string](at *T, cases ...T) binding {
	listed := func() *ValidationError {
		kinds := make([]string, len(cases))
		for i, each := range cases {
			kinds[i] = strconv.Quote(string(each))
		}
		return expected(kinds...)
	}
	return binding{
		decode: func(value any) *ValidationError {
			text, ok := value.(string)
			if *at = T(text); !ok || !contains(cases, *at) {
				return listed()
			}
			return nil
		},
		encode: func() (any, *ValidationError) {
			if !contains(cases, *at) {
				return nil, listed()
			}
			return string(*at), nil
		},
	}
}

// openEnum takes any string.
func openEnum[T ~string](at *T) binding {
	text := string(*at)
	bound := asString(&text)
	decode := func(value any) *ValidationError {
		fault := bound.decode(value)
		*at = T(text)
		return fault
	}
	return binding{decode, bound.encode}
}

var unbounded = math.Inf(1)

func between[T interface{ Float64() float64 }](least, most float64, bind func(*T) binding) func(*T) binding {
	return func(at *T) binding {
		return checked(bind(at), func() *ValidationError {
			if value := (*at).Float64(); value < least {
				return invalid("expected at least %v", least)
			} else if value > most {
				return invalid("expected at most %v", most)
			}
			return nil
		})
	}
}

func pointerTo[T any](bind func(*T) binding) func(**T) binding {
	return func(at **T) binding {
		return binding{
			decode: func(value any) *ValidationError {
				*at = new(T)
				return bind(*at).decode(value)
			},
			encode: func() (any, *ValidationError) {
				if *at == nil {
					return nil, invalid("expected a value, not nil")
				}
				return bind(*at).encode()
			},
		}
	}
}

// nullable binds a pointer that is nil for null.
func nullable[T any](bind func(*T) binding) func(**T) binding {
	return func(at **T) binding {
		present := pointerTo(bind)(at)
		return binding{
			decode: func(value any) *ValidationError {
				if value == nil {
					return nil
				}
				return present.decode(value)
			},
			encode: func() (any, *ValidationError) {
				if *at == nil {
					return nil, nil
				}
				return present.encode()
			},
		}
	}
}

// sliceOf encodes a nil slice as [], never as null.
func sliceOf[T any](bind func(*T) binding) func(*[]T) binding {
	return func(at *[]T) binding {
		return binding{
			decode: func(value any) *ValidationError {
				items, ok := value.([]any)
				if !ok {
					return expected("an array")
				}
				*at = make([]T, len(items))
				for i, item := range items {
					if fault := bind(&(*at)[i]).decode(item); fault != nil {
						return fault.under(strconv.Itoa(i))
					}
				}
				return nil
			},
			encode: func() (any, *ValidationError) {
				items := make([]any, len(*at))
				for i := range items {
					var fault *ValidationError
					if items[i], fault = bind(&(*at)[i]).encode(); fault != nil {
						return nil, fault.under(strconv.Itoa(i))
					}
				}
				return items, nil
			},
		}
	}
}

func atMost[T any](most int, bind func(*[]T) binding) func(*[]T) binding {
	return func(at *[]T) binding {
		return checked(bind(at), func() *ValidationError {
			if len(*at) > most {
				return invalid("expected at most %d items, not %d", most, len(*at))
			}
			return nil
		})
	}
}
