package mcp

import (
	"bytes"
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// constrained adds a constraint that no Go type expresses, written as a small JSON Schema.
func constrained(schema string, inner binding) binding {
	return binding{
		decode: func(value any) *ValidationError {
			if fault := inner.decode(value); fault != nil {
				return fault
			}
			return violation(value, parsedSchema(schema))
		},
		encode: func() (any, *ValidationError) {
			value, fault := inner.encode()
			if fault != nil {
				return nil, fault
			}
			return value, violationInJSON(value, parsedSchema(schema))
		},
	}
}

func meeting[T any](schema string, bind func(*T) binding) func(*T) binding {
	return func(at *T) binding { return constrained(schema, bind(at)) }
}

// violationInJSON checks the JSON form of value, which may hold any Go type.
func violationInJSON(value, schema any) *ValidationError {
	data, err := json.Marshal(value)
	if err != nil {
		return invalid("%v", err)
	}
	return violation(parseValid(data), schema)
}

func parseValid(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		panic(err)
	}
	return value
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
	return cached(&parsedSchemas, text, func(text string) any { return parseValid([]byte(text)) })
}

func matches(pattern, text string) bool {
	return cached(&compiledPatterns, pattern, regexp.MustCompile).MatchString(text)
}

func violation(value, schema any) *ValidationError {
	if schema == false {
		return invalid("not allowed here")
	}
	keywords, ok := schema.(map[string]any)
	if !ok {
		return nil
	}
	for _, keyword := range sortedKeys(keywords) {
		if !holds(value, keyword, keywords) {
			wanted, _ := json.Marshal(keywords[keyword])
			if len(keyword)+len(wanted) <= 80 {
				keyword += ": " + string(wanted)
			}
			return &ValidationError{Message: "must satisfy " + keyword, poorMatch: true}
		}
	}
	parts, _ := keywords["allOf"].([]any)
	others := append([]any(nil), parts...)
	if name, ok := keywords["$ref"].(string); ok {
		others = append(others, parsedSchema(definitions[name]))
	}
	if test, ok := keywords["if"]; ok && violation(value, test) == nil {
		others = append(others, keywords["then"])
	} else if ok {
		others = append(others, keywords["else"])
	}
	for _, other := range others {
		if fault := violation(value, other); fault != nil {
			return fault
		}
	}
	return violationInside(value, keywords)
}

func violationInside(value any, keywords map[string]any) *ValidationError {
	items, _ := value.([]any)
	prefix, _ := keywords["prefixItems"].([]any)
	for i, item := range items {
		wanted := keywords["items"]
		if i < len(prefix) {
			wanted = prefix[i]
		}
		if fault := violation(item, wanted); fault != nil {
			return fault.under(strconv.Itoa(i))
		}
	}
	entries, _ := value.(map[string]any)
	declared, _ := keywords["properties"].(map[string]any)
	patterns, _ := keywords["patternProperties"].(map[string]any)
	for _, key := range sortedKeys(entries) {
		var wanted []any
		if schema, ok := declared[key]; ok {
			wanted = append(wanted, schema)
		}
		for _, pattern := range sortedKeys(patterns) {
			if matches(pattern, key) {
				wanted = append(wanted, patterns[pattern])
			}
		}
		if wanted == nil {
			wanted = append(wanted, keywords["additionalProperties"])
		}
		for _, schema := range wanted {
			if fault := violation(entries[key], schema); fault != nil {
				return fault.under(key)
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

func holds(value any, keyword string, keywords map[string]any) bool {
	wanted := keywords[keyword]
	list, _ := wanted.([]any)
	passes := func(schema any) bool { return violation(value, schema) == nil }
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
		found := float64(count(items, func(item any) bool { return violation(item, wanted) == nil }))
		return approximately(keywords["minContains"], 1) <= found && found <= approximately(keywords["maxContains"], unbounded)
	case "object required":
		return count(list, func(key any) bool { _, ok := entries[key.(string)]; return !ok }) == 0
	case "object propertyNames":
		return count(sortedKeys(entries), func(key string) bool { return violation(key, wanted) != nil }) == 0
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
		for _, key := range sortedKeys(typed) {
			parts = append(parts, strconv.Quote(key)+canonical(typed[key]))
		}
	}
	return typeOf(value) + "(" + strings.Join(parts, ",") + ")"
}
