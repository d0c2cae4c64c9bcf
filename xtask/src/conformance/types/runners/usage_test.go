// What the corpus cannot show: building and reusing values in Go.
package main

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	constraints "conformance/constraints"
	mcp "conformance/draft"
	lenient "conformance/lenient"
)

func TestEncoding(t *testing.T) {
	for want, value := range map[string]any{
		`{"values":[]}`:                mcp.CompleteResultCompletion{},
		`{}`:                           mcp.InputRequests(nil),
		`{"audience":[]}`:              mcp.Annotations{Audience: []mcp.Role{}},
		`{"text":"","type":"text"}`:    mcp.ContentBlock{TextContent: &mcp.TextContent{}},
		`{"code":-32700,"message":""}`: mcp.ParseError{},
		`{"code":0,"message":""}`:      mcp.Error{},
		`{"priority":0}`:               mcp.Annotations{Priority: &mcp.Number{}},

		`{"code":7,"data":null,"message":""}`: mcp.Error{Code: mcp.Int(7), Data: mcp.Null{}},

		`{"content":[],"resultType":"complete"}`: mcp.CallToolResult{},
	} {
		if got, err := json.Marshal(value); string(got) != want {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}

func TestEncodingChecksTheSchema(t *testing.T) {
	for want, value := range map[string]any{
		"/priority: expected at most 1":  mcp.Annotations{Priority: mcp.Ptr(mcp.Float(2))},
		"/priority: expected a number":   mcp.Annotations{Priority: mcp.Ptr(mcp.Float(math.NaN()))},
		"/audience/0: expected":          mcp.Annotations{Audience: []mcp.Role{"robot"}},
		"/type: declared, so it cannot":  mcp.TextContent{Extra: map[string]any{"type": 1}},
		"no member of the union is set":  mcp.ContentBlock{},
		"more than one member of the un": mcp.ContentBlock{TextContent: &mcp.TextContent{}, ImageContent: &mcp.ImageContent{}},
	} {
		var fault *mcp.ValidationError
		if _, err := json.Marshal(value); !errors.As(err, &fault) || !strings.HasPrefix(fault.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestDecodingReplacesTheWholeValue(t *testing.T) {
	id := mcp.RequestIdFromString("old")
	if err := json.Unmarshal([]byte("50.0"), &id); err != nil {
		t.Fatal(err)
	}
	if _, isString := id.AsString(); isString {
		t.Error("the old member is still there")
	}
	integer, _ := id.AsInteger()
	if value, exact := integer.Int64(); value != 50 || !exact {
		t.Errorf("50.0 is %d (%v)", value, exact)
	}
}

func TestAnIDKeysAMap(t *testing.T) {
	pending := map[mcp.RequestId]string{mcp.RequestIdFromInteger(mcp.Int(7)): "7", mcp.RequestIdFromString("7"): `"7"`}
	for _, text := range []string{"7", `"7"`} {
		var id mcp.RequestId
		if err := json.Unmarshal([]byte(text), &id); err != nil || pending[id] != text {
			t.Errorf("%s finds %q (%v)", text, pending[id], err)
		}
	}
}

func TestIntegersOfAnySizeSurvive(t *testing.T) {
	var id mcp.RequestId
	huge := strings.Repeat("9", 40)
	if err := json.Unmarshal([]byte(huge), &id); err != nil {
		t.Fatal(err)
	}
	integer, _ := id.AsInteger()
	if _, exact := integer.Int64(); exact {
		t.Error("an int64 cannot hold it")
	}
	if got, err := json.Marshal(id); string(got) != huge {
		t.Errorf("got %s (%v)", got, err)
	}
}

func TestEachLineGetsItsKindAndItsAnswer(t *testing.T) {
	rows, _ := os.ReadFile("messages.jsonl")
	kinds := map[string]any{
		"Request": lenient.RPCRequest{}, "Notification": lenient.RPCNotification{},
		"Result": lenient.RPCResponse{}, "Error": lenient.RPCErrorResponse{},
	}
	failures := map[string]error{
		"NotJson": lenient.ErrNotJSON, "InvalidRequest": lenient.ErrInvalidRequest,
		"InvalidResponse": lenient.ErrInvalidResponse, "UnknownMethod": lenient.ErrUnknownMethod,
		"InvalidParams": lenient.ErrInvalidParams,
	}
	for _, text := range strings.Split(strings.TrimSpace(string(rows)), "\n") {
		var row struct {
			From, Line, Kind string
			Answer           []any
		}
		if err := json.Unmarshal([]byte(text), &row); err != nil {
			t.Fatal(err)
		}
		decode := lenient.DecodeServerMessage
		if row.From == "client" {
			decode = lenient.DecodeClientMessage
		}
		message, err := decode([]byte(row.Line))
		var answer []any
		var failure *lenient.DecodeError
		if errors.As(err, &failure) && failure.Response() != nil {
			var sent struct {
				ID    any
				Error struct{ Code any }
			}
			data, _ := json.Marshal(failure.Response())
			_ = json.Unmarshal(data, &sent)
			answer = []any{sent.ID, sent.Error.Code}
		}
		sameKind := reflect.TypeOf(message) == reflect.TypeOf(kinds[row.Kind]) && errors.Is(err, failures[row.Kind])
		if !sameKind || !reflect.DeepEqual(answer, row.Answer) {
			t.Errorf("%s gives %T, %v, %v", row.Line, message, err, answer)
		}
	}
}

func TestNullReadsAsAbsentUntilTheFieldIsSet(t *testing.T) {
	var page lenient.ListToolsResult
	err := json.Unmarshal([]byte(`{"tools":[],"nextCursor":null}`), &page)
	if err != nil || page.NextCursor != nil || page.ResultType != "complete" || lenient.CheckStrict(page) == nil {
		t.Fatalf("got %+v (%v)", page, err)
	}
	page.NextCursor = lenient.Ptr("2")
	response := lenient.RPCResponse{ID: lenient.RequestIdFromString("a"), Result: page}
	const want = `{"id":"a","jsonrpc":"2.0","result":{"nextCursor":"2","tools":[]}}`
	if got, err := json.Marshal(response); string(got) != want || lenient.CheckStrict(&page) != nil {
		t.Errorf("got %s (%v)", got, err)
	}
}

func TestWhatIsUnknownSaysSo(t *testing.T) {
	var message lenient.PromptMessage
	err := json.Unmarshal([]byte(`{"role":"system","content":{"type":"video"}}`), &message)
	if err != nil || message.Role.Known() || message.Content.Unknown.Type != "video" {
		t.Errorf("got %+v (%v)", message, err)
	}
}

func TestEncodingChecksConstraints(t *testing.T) {
	for _, value := range []any{constraints.Texts{}, constraints.Payment{Card: new(string)}} {
		if data, err := json.Marshal(value); err == nil {
			t.Errorf("got %s", data)
		}
	}
}
