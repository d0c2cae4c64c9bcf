package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
)

// An RPCMessage is an [RPCRequest], [RPCNotification], [RPCResponse] or [RPCErrorResponse].
type RPCMessage interface{ isMessage() }

// An RPCRequest holds a pointer to the method's own type, as [Methods] makes it.
type RPCRequest struct {
	ID      RequestId
	Request any
}

// An RPCNotification holds a pointer to the method's own type, as [Methods] makes it.
type RPCNotification struct {
	Notification any
}

// An RPCResponse is a successful response with any result. A decoded Result is a
// [json.RawMessage], to be decoded as the result of the request that had this ID.
type RPCResponse struct {
	ID     RequestId
	Result any
}

// An RPCErrorResponse reports a failure.
type RPCErrorResponse struct {
	// ID is nil if the request's could not be read.
	ID      *RequestId
	Code    int64
	Message string
	// Data is left out if it is nil. If it was decoded, it is a [json.RawMessage].
	Data any
}

func (RPCRequest) isMessage()       {}
func (RPCNotification) isMessage()  {}
func (RPCResponse) isMessage()      {}
func (RPCErrorResponse) isMessage() {}

func (r RPCResponse) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"jsonrpc": "2.0", "id": r.ID, "result": r.Result})
}

func (r RPCErrorResponse) MarshalJSON() ([]byte, error) {
	failure := map[string]any{"code": r.Code, "message": r.Message}
	if r.Data != nil {
		failure["data"] = r.Data
	}
	response := map[string]any{"jsonrpc": "2.0", "error": failure}
	if r.ID != nil || !omitsUnknownID {
		response["id"] = r.ID
	}
	return json.Marshal(response)
}

// A [DecodeError] is one of these, according to [errors.Is].
var (
	ErrNotJSON         = errors.New("parse error")
	ErrInvalidRequest  = errors.New("invalid request")
	ErrInvalidResponse = errors.New("invalid response")
	ErrUnknownMethod   = errors.New("method not found")
	ErrInvalidParams   = errors.New("invalid params")
)

// A DecodeError says why a line is not a message.
type DecodeError struct {
	// Code is the JSON-RPC error code.
	Code int64
	// ID is nil for a notification, and if it could not be read.
	ID *RequestId

	kind   error
	reason any
}

func (e *DecodeError) Error() string {
	return fmt.Sprintf("%v: %v", e.kind, e.reason)
}

func (e *DecodeError) Unwrap() error {
	return e.kind
}

// Response returns what to answer. It is nil for a notification or a response.
func (e *DecodeError) Response() *RPCErrorResponse {
	isOwed := e.ID != nil || e.kind == ErrNotJSON || e.kind == ErrInvalidRequest
	if !isOwed || e.kind == ErrInvalidResponse {
		return nil
	}
	return &RPCErrorResponse{ID: e.ID, Code: e.Code, Message: e.Error()}
}

// DecodeClientMessage decodes one line that a client has sent. An error is a *[DecodeError].
func DecodeClientMessage(line []byte) (RPCMessage, error) {
	return decodeMessage("client", line)
}

// DecodeServerMessage decodes one line that a server has sent. An error is a *[DecodeError].
func DecodeServerMessage(line []byte) (RPCMessage, error) {
	return decodeMessage("server", line)
}

// read returns nil if the member is absent, null or no T.
func read[T any](member json.RawMessage) (value *T) {
	if json.Unmarshal(member, &value) != nil {
		return nil
	}
	return value
}

func decodeMessage(sender string, line []byte) (RPCMessage, error) {
	var members map[string]json.RawMessage
	var syntax *json.SyntaxError
	if err := json.Unmarshal(line, &members); errors.As(err, &syntax) {
		return nil, &DecodeError{CodeParseError, nil, ErrNotJSON, err}
	}
	id, method, version := read[RequestId](members["id"]), read[string](members["method"]), read[string](members["jsonrpc"])
	hasVersion := version != nil && *version == "2.0"
	if members["method"] == nil && (members["result"] != nil || members["error"] != nil) {
		if response := decodeResponse(members, id); response != nil && hasVersion {
			return response, nil
		}
		const wanted = `expected "jsonrpc": "2.0", an id, and either a result or an error`
		return nil, &DecodeError{CodeInvalidRequest, id, ErrInvalidResponse, wanted}
	}
	if !hasVersion || method == nil || members["id"] != nil && id == nil {
		const wanted = `expected "jsonrpc": "2.0", a method, and any id as a string or integer`
		return nil, &DecodeError{CodeInvalidRequest, id, ErrInvalidRequest, wanted}
	}
	info, kind := Methods[*method], "request"
	if id == nil {
		kind = "notification"
	}
	if info.Kind != kind || !contains(info.Senders, sender) {
		return nil, &DecodeError{CodeMethodNotFound, id, ErrUnknownMethod, *method}
	}
	message := info.NewMessage()
	if err := json.Unmarshal(line, message); err != nil {
		return nil, &DecodeError{CodeInvalidParams, id, ErrInvalidParams, err}
	}
	if id == nil {
		return RPCNotification{message}, nil
	}
	return RPCRequest{*id, message}, nil
}

func decodeResponse(members map[string]json.RawMessage, id *RequestId) RPCMessage {
	result, failure := members["result"], read[map[string]json.RawMessage](members["error"])
	if members["error"] == nil && id != nil && result[0] == '{' {
		return RPCResponse{*id, result}
	}
	if result != nil || failure == nil || id == nil && members["id"] != nil && string(members["id"]) != "null" {
		return nil
	}
	code, message := read[Integer]((*failure)["code"]), read[string]((*failure)["message"])
	if code == nil || message == nil {
		return nil
	}
	number, _ := code.Int64()
	response := RPCErrorResponse{ID: id, Code: number, Message: *message}
	if data := (*failure)["data"]; data != nil {
		response.Data = data
	}
	return response
}
