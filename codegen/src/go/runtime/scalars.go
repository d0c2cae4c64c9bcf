package mcp

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

func asNothing(*struct{}, *codec) *failure {
	return notAllowed
}

func asNull(_ *Null, c *codec) *failure {
	if c.encoding {
		c.write("null")
	} else if c.kind() != 'n' {
		return notNull
	}
	return nil
}

func asBool(at *bool, c *codec) *failure {
	if c.encoding {
		c.out = strconv.AppendBool(c.out, *at)
	} else if *at = c.kind() == 't'; !*at && c.kind() != 'f' {
		return notBool
	}
	return nil
}

func asString(at *string, c *codec) *failure {
	switch {
	case c.encoding:
		c.writeString(*at)
	case c.kind() == '"':
		*at = string(c.content(c.at))
	default:
		return notString
	}
	return nil
}

func asNumber(at *Number, c *codec) *failure {
	switch {
	case c.encoding && c.writeNumber(at.text):
	case !c.encoding && c.kind() == '0':
		at.text = json.Number(c.source(c.at))
	default:
		return notNumber
	}
	return nil
}

func asInteger(at *Integer, c *codec) *failure {
	if asNumber(&at.Number, c) != nil || !at.isWhole() {
		return notInteger
	}
	return nil
}

// literal writes a constant, or checks that the value to decode is that constant.
func literal[T string | bool](constant T, c *codec) *failure {
	var holds bool
	switch wanted := any(constant).(type) {
	case string:
		if c.encoding {
			return asString(&wanted, c)
		}
		holds = c.kind() == '"' && string(c.content(c.at)) == wanted
	case bool:
		value := wanted
		holds = asBool(&value, c) == nil && value == wanted
	}
	if !holds {
		return notLiteral(constant)
	}
	return nil
}

func notLiteral(constant any) *failure {
	return expected(fmt.Sprintf("%#v", constant))
}

func exactly[T string | bool](constant T) binding[T] {
	return func(at *T, c *codec) *failure {
		if !c.encoding {
			*at = constant
		} else if *at != constant {
			return notLiteral(constant)
		}
		return literal(constant, c)
	}
}

// exactNumber encodes the zero Number as constant, so that nobody has to fill it in.
func exactNumber(constant json.Number) binding[Number] {
	return func(at *Number, c *codec) *failure {
		wanted := Number{constant}
		if c.encoding && at.text == "" {
			return asNumber(&wanted, c)
		}
		if asNumber(at, c) != nil || at.Float64() != wanted.Float64() {
			return expected(string(constant))
		}
		return nil
	}
}

func enum[T ~string](at *T, c *codec, cases ...T) *failure {
	value := string(*at)
	if asString(&value, c) == nil && contains(cases, T(value)) {
		if !c.encoding {
			*at = T(value)
		}
		return nil
	}
	kinds := make([]string, len(cases))
	for i, each := range cases {
		kinds[i] = strconv.Quote(string(each))
	}
	return expected(kinds...)
}

func contains[T comparable](list []T, wanted T) bool {
	for _, each := range list {
		if each == wanted {
			return true
		}
	}
	return false
}

var unbounded = math.Inf(1)

func between[T interface{ Float64() float64 }](least, most float64, bind binding[T]) binding[T] {
	return func(at *T, c *codec) *failure {
		if failed := bind(at, c); failed != nil {
			return failed
		}
		if value := (*at).Float64(); value < least {
			return invalid("expected at least %v", least)
		} else if value > most {
			return invalid("expected at most %v", most)
		}
		return nil
	}
}
