package mcp

import (
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// meeting adds a constraint that no Go type expresses, written as a small JSON Schema.
func meeting[T any](schema string, bind binding[T]) binding[T] {
	return func(at *T, c *codec) *failure {
		token, start := c.at, len(c.out)
		if failed := bind(at, c); failed != nil {
			return failed
		}
		if c.encoding {
			return violationInJSON(c.out[start:], schema)
		}
		return checker{}.violation(c.untyped(token), parsedSchema(schema))
	}
}

func violationInJSON(data []byte, schema string) *failure {
	var value any
	if err := unmarshal(data, &value, asAny); err != nil {
		return invalid("%v", err)
	}
	return checker{}.violation(value, parsedSchema(schema))
}

var parsedSchemas, compiledPatterns sync.Map

func cached[T any](cache *sync.Map, key string, build func(string) T) T {
	found, ok := cache.Load(key)
	if !ok {
		found, _ = cache.LoadOrStore(key, build(key))
	}
	return found.(T)
}

func parsedSchema(text string) any {
	return cached(&parsedSchemas, text, func(text string) (schema any) {
		if err := unmarshal([]byte(text), &schema, asAny); err != nil {
			panic(err)
		}
		return schema
	})
}

func matches(pattern, text string) bool {
	return cached(&compiledPatterns, pattern, regexp.MustCompile).MatchString(text)
}

// A checker remembers how each array or object fared against each definition. Otherwise the
// branches of a recursive anyOf would multiply the time at every level of nesting.
type checker map[visit]*failure

type visit struct {
	address    uintptr
	definition string
}

func (c checker) violationOf(value any, definition string) *failure {
	schema := parsedSchema(definitions[definition])
	if kind := typeOf(value); kind != "array" && kind != "object" {
		return c.violation(value, schema)
	}
	place := visit{reflect.ValueOf(value).Pointer(), definition}
	failed, known := c[place]
	if !known {
		failed = c.violation(value, schema)
		c[place] = failed
	}
	return failed
}

func (c checker) violation(value, schema any) *failure {
	if schema == false {
		return notAllowed
	}
	keywords, ok := schema.(map[string]any)
	if !ok {
		return nil
	}
	for _, keyword := range sortedKeys(nil, keywords) {
		if !c.holds(value, keyword, keywords) {
			wanted, _ := json.Marshal(keywords[keyword])
			if len(keyword)+len(wanted) <= 80 {
				keyword += ": " + string(wanted)
			}
			return &failure{message: "must satisfy " + keyword, poorMatch: true}
		}
	}
	parts, _ := keywords["allOf"].([]any)
	others := append([]any(nil), parts...)
	if name, ok := keywords["$ref"].(string); ok {
		if failed := c.violationOf(value, name); failed != nil {
			return failed
		}
	}
	if test, ok := keywords["if"]; ok && c.violation(value, test) == nil {
		others = append(others, keywords["then"])
	} else if ok {
		others = append(others, keywords["else"])
	}
	for _, other := range others {
		if failed := c.violation(value, other); failed != nil {
			return failed
		}
	}
	return c.violationInside(value, keywords)
}

func (c checker) violationInside(value any, keywords map[string]any) *failure {
	items, _ := value.([]any)
	prefix, _ := keywords["prefixItems"].([]any)
	for i, item := range items {
		wanted := keywords["items"]
		if i < len(prefix) {
			wanted = prefix[i]
		}
		if failed := c.violation(item, wanted); failed != nil {
			return failed.under(strconv.Itoa(i))
		}
	}
	entries, _ := value.(map[string]any)
	declared, _ := keywords["properties"].(map[string]any)
	patterns, _ := keywords["patternProperties"].(map[string]any)
	for _, key := range sortedKeys(nil, entries) {
		var wanted []any
		if schema, ok := declared[key]; ok {
			wanted = append(wanted, schema)
		}
		for _, pattern := range sortedKeys(nil, patterns) {
			if matches(pattern, key) {
				wanted = append(wanted, patterns[pattern])
			}
		}
		if wanted == nil {
			wanted = append(wanted, keywords["additionalProperties"])
		}
		for _, schema := range wanted {
			if failed := c.violation(entries[key], schema); failed != nil {
				return failed.under(key)
			}
		}
	}
	return nil
}

func count[T any](list []T, test func(T) bool) (total int) {
	for _, each := range list {
		if test(each) {
			total++
		}
	}
	return total
}

func (c checker) holds(value any, keyword string, keywords map[string]any) bool {
	wanted := keywords[keyword]
	list, _ := wanted.([]any)
	passes := func(schema any) bool { return c.violation(value, schema) == nil }
	within := func(size int) bool {
		bound := approximately(wanted, 0)
		return float64(size) == bound || (float64(size) > bound) == strings.HasPrefix(keyword, "min")
	}
	switch keyword {
	case "anyOf":
		return count(list, passes) > 0
	case "oneOf":
		return count(list, passes) == 1
	case "not":
		return !passes(wanted)
	case "enum":
		text := canonical(value)
		return count(list, func(listed any) bool { return canonical(listed) == text }) > 0
	case "type":
		kind := typeOf(value)
		return wanted == kind || wanted == "integer" && kind == "number" && exact(value).IsInt()
	}
	items, _ := value.([]any)
	entries, _ := value.(map[string]any)
	switch typeOf(value) + " " + keyword {
	case "number minimum":
		return exact(value).Cmp(exact(wanted)) >= 0
	case "number maximum":
		return exact(value).Cmp(exact(wanted)) <= 0
	case "number exclusiveMinimum":
		return exact(value).Cmp(exact(wanted)) > 0
	case "number exclusiveMaximum":
		return exact(value).Cmp(exact(wanted)) < 0
	case "number multipleOf":
		return new(big.Rat).Quo(exact(value), exact(wanted)).IsInt()
	case "string minLength", "string maxLength":
		return within(utf8.RuneCountInString(value.(string)))
	case "string pattern":
		return matches(wanted.(string), value.(string))
	case "array minItems", "array maxItems", "object minProperties", "object maxProperties":
		return within(len(items) + len(entries))
	case "array uniqueItems":
		distinct := map[string]bool{}
		for _, item := range items {
			distinct[canonical(item)] = true
		}
		return len(distinct) == len(items)
	case "array contains":
		found := float64(count(items, func(item any) bool { return c.violation(item, wanted) == nil }))
		return approximately(keywords["minContains"], 1) <= found && found <= approximately(keywords["maxContains"], unbounded)
	case "object required":
		return count(list, func(key any) bool { _, ok := entries[key.(string)]; return !ok }) == 0
	case "object propertyNames":
		return count(sortedKeys(nil, entries), func(key string) bool { return c.violation(key, wanted) != nil }) == 0
	}
	return true
}

func typeOf(value any) string {
	switch value.(type) {
	case bool:
		return "boolean"
	case json.Number:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

func approximately(number any, absent float64) float64 {
	if text, ok := number.(json.Number); ok {
		return Number{text}.Float64()
	}
	return absent
}

// exact reads a number in decimal, where 0.3 is a multiple of 0.1. One that is out of a float64's
// range or far too long is rounded, since 1e999999999 would take minutes to expand.
func exact(number any) *big.Rat {
	text, nearest := number.(json.Number), approximately(number, 0)
	if nearest != 0 && !math.IsInf(nearest, 0) && len(text) < 1000 {
		if value, ok := new(big.Rat).SetString(string(text)); ok {
			return value
		}
	}
	return new(big.Rat).SetFloat64(math.Max(-math.MaxFloat64, math.Min(nearest, math.MaxFloat64)))
}

// canonical returns text that is the same for equal values, such as 1 and 1.0.
func canonical(value any) string {
	var parts []string
	switch typed := value.(type) {
	case bool:
		return strconv.FormatBool(typed)
	case json.Number:
		return exact(typed).String()
	case string:
		return strconv.Quote(typed)
	case []any:
		for _, item := range typed {
			parts = append(parts, canonical(item))
		}
	case map[string]any:
		for _, key := range sortedKeys(nil, typed) {
			parts = append(parts, strconv.Quote(key)+canonical(typed[key]))
		}
	}
	return typeOf(value) + "(" + strings.Join(parts, ",") + ")"
}
