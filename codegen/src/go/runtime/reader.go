package mcp

import (
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxDepth is how deeply arrays and objects may nest, when decoding and when encoding.
const maxDepth = 1000

// A token is one value or key. An array's items, or an object's keys and values, follow it.
type token struct {
	// The first byte of the value, or '0' for any number.
	kind byte
	// For a string with an escape or invalid UTF-8, its number in unescaped, from 1.
	escaped int32
	// The value's place in the text.
	start, end int
	// The index of the token after the value and all that it holds.
	next int
}

// A reader parses text once into a flat list of tokens, so that a union can look ahead and go back.
type reader struct {
	data   []byte
	tokens []token
	// The characters of the strings that differ from their text, and the buffer that holds them.
	unescaped [][]byte
	buffer    []byte
}

// The scanning functions return the offset after what they read, or one of these.
const (
	malformed = -1 - iota
	overlyNested
)

func (r *reader) parse(data []byte) error {
	r.data, r.tokens, r.unescaped, r.buffer = data, r.tokens[:0], r.unescaped[:0], r.buffer[:0]
	end := r.scanValue(skipSpace(data, 0), 0)
	if end == overlyNested {
		return tooDeep.export()
	}
	if end == malformed || skipSpace(data, end) != len(data) {
		// This gives the *json.SyntaxError that callers expect.
		return json.Unmarshal(data, new(json.RawMessage))
	}
	return nil
}

func (r *reader) scanValue(start, depth int) (end int) {
	data, index := r.data, len(r.tokens)
	kind := byteAt(data, start)
	switch kind {
	case '"':
		return r.scanString(start)
	case '{', '[':
		r.tokens = append(r.tokens, token{kind: kind, start: start})
		// In ASCII, each closing bracket is two after its opening one.
		end = r.scanItems(start+1, kind+2, depth+1)
		r.tokens[index].end, r.tokens[index].next = end, len(r.tokens)
		return end
	case 't':
		end = scanWord(data, start, "true")
	case 'f':
		end = scanWord(data, start, "false")
	case 'n':
		end = scanWord(data, start, "null")
	default:
		kind, end = '0', scanNumber(data, start)
	}
	r.tokens = append(r.tokens, token{kind, 0, start, end, index + 1})
	return end
}

func (r *reader) scanItems(at int, closer byte, depth int) int {
	if depth > maxDepth {
		return overlyNested
	}
	data := r.data
	if at = skipSpace(data, at); byteAt(data, at) == closer {
		return at + 1
	}
	for {
		if closer == '}' {
			if byteAt(data, at) != '"' {
				return malformed
			}
			if at = r.scanString(at); at < 0 {
				return at
			}
			if at = skipSpace(data, at); byteAt(data, at) != ':' {
				return malformed
			}
			at = skipSpace(data, at+1)
		}
		if at = r.scanValue(at, depth); at < 0 {
			return at
		}
		switch at = skipSpace(data, at); byteAt(data, at) {
		case ',':
			at = skipSpace(data, at+1)
		case closer:
			return at + 1
		default:
			return malformed
		}
	}
}

// byteAt returns 0, which no token has, at the end of data.
func byteAt(data []byte, at int) byte {
	if uint(at) < uint(len(data)) {
		return data[at]
	}
	return 0
}

func skipSpace(data []byte, at int) int {
	const spaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\r'
	for at < len(data) && data[at] <= ' ' && spaces>>data[at]&1 != 0 {
		at++
	}
	return at
}

func scanWord(data []byte, at int, word string) int {
	if end := at + len(word); end <= len(data) && string(data[at:end]) == word {
		return end
	}
	return malformed
}

func scanNumber(data []byte, at int) int {
	if byteAt(data, at) == '-' {
		at++
	}
	if byteAt(data, at) == '0' {
		at++
	} else {
		at = scanDigits(data, at)
	}
	if byteAt(data, at) == '.' {
		at = scanDigits(data, at+1)
	}
	if next := byteAt(data, at); next == 'e' || next == 'E' {
		if sign := byteAt(data, at+1); sign == '+' || sign == '-' {
			at++
		}
		at = scanDigits(data, at+1)
	}
	return at
}

func scanDigits(data []byte, start int) int {
	end := start
	for byteAt(data, end)-'0' < 10 {
		end++
	}
	if end == start {
		return malformed
	}
	return end
}

func (r *reader) scanString(start int) int {
	end, escaped := skipPlain(r.data, start+1), 0
	if byteAt(r.data, end) != '"' {
		if end = r.scanEscaped(start+1, end); end < 0 {
			return end
		}
		escaped = len(r.unescaped)
	}
	r.tokens = append(r.tokens, token{'"', int32(escaped), start, end + 1, len(r.tokens) + 1})
	return end + 1
}

// scanEscaped reads a string that is plain from one offset to the other, up to its closing quote.
func (r *reader) scanEscaped(from, to int) int {
	data, base := r.data, len(r.buffer)
	for byteAt(data, to) != '"' {
		if byteAt(data, to) < ' ' {
			return malformed
		}
		char, size := unescape(data[to:])
		if size == 0 {
			return malformed
		}
		r.buffer = utf8.AppendRune(append(r.buffer, data[from:to]...), char)
		from, to = to+size, skipPlain(data, to+size)
	}
	r.buffer = append(r.buffer, data[from:to]...)
	r.unescaped = append(r.unescaped, r.buffer[base:])
	return to
}

// skipPlain skips the text that stands for itself in a JSON string. It stops at a quote, a
// backslash, a control character or invalid UTF-8.
func skipPlain(data []byte, at int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for {
		for ; at+8 <= len(data); at += 8 {
			// Each term sets the high bit of the first byte of its kind.
			word := binary.LittleEndian.Uint64(data[at:])
			special := (word | (word - ones*' ') | (word ^ ones*'"' - ones) | (word ^ ones*'\\' - ones)) & highBits
			if special != 0 {
				at += bits.TrailingZeros64(special) / 8
				break
			}
		}
		for at < len(data) && isPlainASCII[data[at]] {
			at++
		}
		if byteAt(data, at) < utf8.RuneSelf {
			return at
		}
		_, size := utf8.DecodeRune(data[at:])
		if size == 1 {
			return at
		}
		at += size
	}
}

var isPlainASCII = func() (table [256]bool) {
	for char := ' '; char < utf8.RuneSelf; char++ {
		table[char] = char != '"' && char != '\\'
	}
	return table
}()

// The characters that have a short escape, and the letter of each.
const (
	shortEscaped = "\"\\\n\r\t\b\f/"
	shortEscapes = `"\nrtbf/`
)

// unescape reads the escape or the invalid byte that starts text. The size of a bad escape is 0.
func unescape(text []byte) (char rune, size int) {
	if text[0] != '\\' {
		return utf8.RuneError, 1
	}
	if short := strings.IndexByte(shortEscapes, byteAt(text, 1)); short >= 0 {
		return rune(shortEscaped[short]), 2
	}
	if char = codeUnit(text); char < 0 {
		return 0, 0
	}
	if !utf16.IsSurrogate(char) {
		return char, 6
	}
	if pair := utf16.DecodeRune(char, codeUnit(text[6:])); pair != utf8.RuneError {
		return pair, 12
	}
	return utf8.RuneError, 6
}

// codeUnit reads the \uXXXX that starts text, or returns -1.
func codeUnit(text []byte) rune {
	if len(text) >= 6 && text[0] == '\\' && text[1] == 'u' {
		if unit, err := strconv.ParseUint(string(text[2:6]), 16, 16); err == nil {
			return rune(unit)
		}
	}
	return -1
}

// source returns a value as it was written.
func (r *reader) source(index int) []byte {
	return r.data[r.tokens[index].start:r.tokens[index].end]
}

// content returns the characters of a string, which the caller must copy to keep.
func (r *reader) content(index int) []byte {
	token := &r.tokens[index]
	if token.escaped > 0 {
		return r.unescaped[token.escaped-1]
	}
	return r.data[token.start+1 : token.end-1]
}

// length counts an array's items, or an object's keys and values.
func (r *reader) length(index int) (count int) {
	for item := index + 1; item < r.tokens[index].next; item = r.tokens[item].next {
		count++
	}
	return count
}

// find returns the index of the last value that an object has for key, or 0.
func (r *reader) find(object int, key string) (found int) {
	if r.tokens[object].kind != '{' {
		return 0
	}
	for name := object + 1; name < r.tokens[object].next; name = r.tokens[name+1].next {
		if string(r.content(name)) == key {
			found = name + 1
		}
	}
	return found
}

// untyped returns a value as encoding/json decodes it with UseNumber.
func (r *reader) untyped(index int) any {
	switch token := &r.tokens[index]; token.kind {
	case '"':
		return string(r.content(index))
	case '0':
		return json.Number(r.source(index))
	case 't', 'f':
		return token.kind == 't'
	case '[':
		items := make([]any, 0, r.length(index))
		for item := index + 1; item < token.next; item = r.tokens[item].next {
			items = append(items, r.untyped(item))
		}
		return items
	case '{':
		entries := make(map[string]any, r.length(index)/2)
		for name := index + 1; name < token.next; name = r.tokens[name+1].next {
			entries[string(r.content(name))] = r.untyped(name + 1)
		}
		return entries
	}
	return nil
}
