// The package's own reader and writer: agreement with encoding/json, limits, and time.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand"
	"reflect"
	"strings"
	"sync"
	"testing"

	awkward "conformance/awkward"
	constraints "conformance/constraints"
	mcp "conformance/draft"
	lenient "conformance/lenient"
)

func parse(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// agreesWithEncodingJSON puts text where the schema allows any value.
func agreesWithEncodingJSON(t *testing.T, text string) {
	data := []byte(`{"code":1,"message":"","data":[` + text + `]}`)
	var decoded mcp.Error
	err := decoded.UnmarshalJSON(data)
	if syntax := new(json.SyntaxError); !json.Valid(data) != errors.As(err, &syntax) {
		t.Fatalf("%q gives %v", text, err)
	}
	if err != nil {
		return
	}
	encoded, err := decoded.MarshalJSON()
	want := parse(data).(map[string]any)
	if !reflect.DeepEqual(decoded.Data, want["data"]) || !json.Valid(encoded) || !reflect.DeepEqual(parse(encoded), want) {
		t.Fatalf("%q gives %#v, and then %s (%v)", text, decoded.Data, encoded, err)
	}
}

func TestTextIsReadAsEncodingJSONReadsIt(t *testing.T) {
	syntax := strings.Split(`{ } [ ] , : " "a" "a": 0 1 - + . e E true false null nul`, " ")
	syntax = append(syntax, " ", "\n", "\t", "\r", "\f", "\x00")
	text := strings.Split(`a abcdefg é 東 😀 � \ \\ \" \/ \n \b \x \u \u00e9 \u0000 \u+123 \ud83d \uDE00 \ufffd < "`, " ")
	text = append(text, "\x00", "\x1f", " ", "\x7f", "\x80", "\xff", "\xe6\x9d", "\xed\xa0\x80", "\u2028")
	random := rand.New(rand.NewSource(1))
	draw := func(pieces []string) (joined string) {
		for count := random.Intn(8); count > 0; count-- {
			joined += pieces[random.Intn(len(pieces))]
		}
		return joined
	}
	for i := 0; i < 30000; i++ {
		agreesWithEncodingJSON(t, draw(syntax))
		agreesWithEncodingJSON(t, `{"`+draw(text[:8])+`":"`+draw(text)+`"}`)

		sent := draw(text)
		got, _ := mcp.Error{Message: sent}.MarshalJSON()
		want, _ := json.Marshal(map[string]any{"code": 0, "message": sent})
		if !reflect.DeepEqual(parse(got), parse(want)) {
			t.Fatalf("%q is written as %s", sent, got)
		}
	}
}

func TestAKeyMayBeEscapedOrRepeated(t *testing.T) {
	var block mcp.ContentBlock
	err := block.UnmarshalJSON([]byte(`{"type":"image","text":1,"\u0074ype":"te\u0078t","text":"last"}`))
	if err != nil || !reflect.DeepEqual(block.TextContent, &mcp.TextContent{Text: "last"}) {
		t.Errorf("got %+v (%v)", block.TextContent, err)
	}
}

func TestAFailureLeavesTheValueAsItWas(t *testing.T) {
	content := mcp.TextContent{Text: "old"}
	err := content.UnmarshalJSON([]byte(`{"text":"new","type":"image"}`))
	if err == nil || err.Error() != `/type: expected "text"` || content.Text != "old" {
		t.Errorf("got %+v (%v)", content, err)
	}
}

func TestAUnionReportsTheMemberThatLacksNoKey(t *testing.T) {
	err := new(mcp.EnumSchema).UnmarshalJSON([]byte(`{"type":"array","items":{"anyOf":[]},"maxItems":null}`))
	if err == nil || err.Error() != "/maxItems: expected an integer" {
		t.Errorf("got %v", err)
	}
}

func TestDecodedValuesDoNotShareTheLine(t *testing.T) {
	line := []byte(`{"jsonrpc":"2.0","id":"a","result":{"b":1}}`)
	message, _ := mcp.DecodeServerMessage(line)
	copy(line, bytes.Repeat([]byte(" "), len(line)))
	if got, err := json.Marshal(message); string(got) != `{"id":"a","jsonrpc":"2.0","result":{"b":1}}` {
		t.Errorf("got %s (%v)", got, err)
	}
}

type redacted struct{ mcp.TextContent }

func (redacted) MarshalJSON() ([]byte, error) {
	return []byte(` "redacted" `), nil
}

func TestAnyTakesWhatEncodingJSONTakes(t *testing.T) {
	values := []any{
		1, 1.5, uint8(2), []byte("a"), []any(nil), map[string]any(nil), (*mcp.Tool)(nil), json.Number(""),
		json.RawMessage("[\n1]"), mcp.Int(3), mcp.Null{}, mcp.RoleUser, &mcp.TextContent{}, redacted{}, &redacted{},
	}
	want, _ := json.Marshal(map[string]any{"code": 0, "data": values, "message": ""})
	if got, err := (mcp.Error{Data: values}).MarshalJSON(); !bytes.Equal(got, want) {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
	var unsupported *json.UnsupportedTypeError
	if _, err := json.Marshal(mcp.Error{Data: func() {}}); !errors.As(err, &unsupported) {
		t.Errorf("got %v", err)
	}
	if got, err := (mcp.Error{Data: json.Number("1,2")}).MarshalJSON(); err == nil {
		t.Errorf("got %s", got)
	}
}

func nested(open, inner, close string, depth int) []byte {
	return []byte(strings.Repeat(open, depth) + inner + strings.Repeat(close, depth))
}

// In exponential time, these would never end.
func TestOverlappingUnionsNest(t *testing.T) {
	for _, fork := range []interface {
		json.Marshaler
		json.Unmarshaler
	}{new(awkward.Fork), new(constraints.Fork)} {
		valid := nested(`{"next":`, `{"value":1}`, `,"value":"a"}`, 200)
		if err := fork.UnmarshalJSON(valid); err != nil {
			t.Fatal(err)
		}
		if got, err := fork.MarshalJSON(); !bytes.Equal(got, valid) {
			t.Errorf("got %s (%v)", got, err)
		}
		var failure *awkward.ValidationError
		err := new(awkward.Fork).UnmarshalJSON(nested(`{"next":`, `{"value":null}`, `}`, 200))
		if !errors.As(err, &failure) || failure.Path != strings.Repeat("/next", 200)+"/value" {
			t.Errorf("got %v", err)
		}
	}
}

func TestNestingHasALimit(t *testing.T) {
	const want = "nested more than 1000 levels deep"
	var value awkward.Nested
	if err := value.UnmarshalJSON(nested("[", "", "]", 1000)); err != nil {
		t.Error(err)
	}
	if _, err := value.MarshalJSON(); err != nil {
		t.Error(err)
	}
	_, deeper := awkward.Nested{value}.MarshalJSON()
	loop, extra := &awkward.Chain{}, map[string]any{}
	loop.Next, extra["self"] = loop, mcp.Result{Extra: extra}
	_, looping := loop.MarshalJSON()
	_, loopingInAny := mcp.Result{Extra: extra}.MarshalJSON()
	_, line := lenient.DecodeClientMessage(nested(`{"a":`, "1", "}", 1_000_000))
	for _, err := range []error{value.UnmarshalJSON(nested("[", "", "]", 1001)), deeper, looping, loopingInAny, line} {
		if err == nil || strings.TrimPrefix(err.Error(), "parse error: ") != want {
			t.Errorf("got %v", err)
		}
	}
}

func TestGoroutinesMayShareAValue(t *testing.T) {
	const text = `{"content":[{"text":"a","type":"text"}],"resultType":"complete","x":{"y":[1]}}`
	var shared mcp.CallToolResult
	_ = shared.UnmarshalJSON([]byte(text))
	var group sync.WaitGroup
	for i := 0; i < 8; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for i := 0; i < 1000; i++ {
				var own mcp.CallToolResult
				data, _ := shared.MarshalJSON()
				if own.UnmarshalJSON(data) != nil || string(data) != text || !reflect.DeepEqual(own, shared) {
					t.Errorf("got %s", data)
				}
			}
		}()
	}
	group.Wait()
}
