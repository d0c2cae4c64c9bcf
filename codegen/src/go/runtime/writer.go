package mcp

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// A writer appends JSON text. Every item is followed by a comma, and close removes the last one.
type writer struct {
	out   []byte
	depth int
}

func (w *writer) write(text string) {
	w.out = append(w.out, text...)
}

// open starts an array or an object. The limit also ends a value that contains itself.
func (w *writer) open(bracket byte) *failure {
	if w.depth++; w.depth > maxDepth {
		return tooDeep
	}
	w.out = append(w.out, bracket)
	return nil
}

func (w *writer) close(bracket byte) {
	w.depth--
	if last := &w.out[len(w.out)-1]; *last == ',' {
		*last = bracket
	} else {
		w.out = append(w.out, bracket)
	}
}

func (w *writer) writeKey(key string) {
	w.writeString(key)
	w.write(":")
}

func (w *writer) writeString(value string) {
	const digits = "0123456789abcdef"
	text := []byte(value)
	w.write(`"`)
	for {
		plain := skipPlain(text, 0)
		if w.out = append(w.out, text[:plain]...); plain == len(text) {
			break
		}
		if next := text[plain]; next >= utf8.RuneSelf {
			w.write(`\ufffd`)
		} else if short := strings.IndexByte(shortEscaped, next); short >= 0 {
			w.out = append(w.out, '\\', shortEscapes[short])
		} else {
			w.out = append(w.out, '\\', 'u', '0', '0', digits[next>>4], digits[next&15])
		}
		text = text[plain+1:]
	}
	w.write(`"`)
}

// writeNumber reports whether number is a JSON number, which NaN is not.
func (w *writer) writeNumber(number json.Number) bool {
	start := len(w.out)
	w.write(Number{number}.String())
	return scanNumber(w.out, start) == len(w.out)
}
