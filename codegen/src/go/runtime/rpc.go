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
	return marshal(r, func(r *RPCResponse, c *codec) *failure {
		o := c.object(0)
		required(o, "id", &r.ID, (*RequestId).bind)
		constant(o, "jsonrpc", "2.0")
		required(o, "result", &r.Result, asAny)
		return closed(o)
	})
}

func (r RPCErrorResponse) MarshalJSON() ([]byte, error) {
	body := map[string]any{"code": r.Code, "message": r.Message}
	if r.Data != nil {
		body["data"] = r.Data
	}
	response := map[string]any{"jsonrpc": "2.0", "error": body}
	if r.ID != nil || !omitsUnknownID {
		response["id"] = r.ID
	}
	return marshal(response, mapOf(asAny))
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

// read fails if the token is 0, which stands for an absent key, or its value is null or no T.
func read[T any](c *codec, token int, bind binding[T]) (value T, ok bool) {
	if c.at = token; token == 0 || c.kind() == 'n' {
		return value, false
	}
	value, failed := decodeValue(bind, c)
	return value, failed == nil
}

// An envelope has the index of the token of each member of a message, or 0.
type envelope struct{ jsonrpc, id, method, result, error int }

func (c *codec) envelope() (members envelope) {
	for key := 1; c.tokens[0].kind == '{' && key < len(c.tokens); key = c.tokens[key+1].next {
		switch string(c.content(key)) {
		case "jsonrpc":
			members.jsonrpc = key + 1
		case "id":
			members.id = key + 1
		case "method":
			members.method = key + 1
		case "result":
			members.result = key + 1
		case "error":
			members.error = key + 1
		}
	}
	return members
}

func decodeMessage(sender string, line []byte) (RPCMessage, error) {
	c := newCodec(false)
	defer c.release()
	if err := c.parse(line); err != nil {
		return nil, &DecodeError{CodeParseError, nil, ErrNotJSON, err}
	}
	members := c.envelope()
	c.at = members.jsonrpc
	hasVersion := members.jsonrpc != 0 && literal("2.0", c) == nil
	if members.method == 0 && (members.result != 0 || members.error != 0) {
		id, hasID := read(c, members.id, (*RequestId).bind)
		if response := decodeResponse(c, members, id, hasID); response != nil && hasVersion {
			return response, nil
		}
		const wanted = `expected "jsonrpc": "2.0", an id, and either a result or an error`
		return nil, &DecodeError{CodeInvalidRequest, ptrIf(hasID, id), ErrInvalidResponse, wanted}
	}
	var message any
	var refusal *DecodeError
	isWellFormed := hasVersion && c.tokens[members.method].kind == '"'
	if isWellFormed {
		message, refusal = decodeCall(c, members, sender)
	}
	if request, ok := message.(identified); ok {
		return RPCRequest{request.requestID(), message}, nil
	}
	id, hasID := read(c, members.id, (*RequestId).bind)
	if !isWellFormed || members.id != 0 && !hasID {
		const wanted = `expected "jsonrpc": "2.0", a method, and any id as a string or integer`
		refusal = &DecodeError{CodeInvalidRequest, nil, ErrInvalidRequest, wanted}
	}
	switch {
	case refusal != nil:
		refusal.ID = ptrIf(hasID, id)
		return nil, refusal
	case hasID:
		return RPCRequest{id, message}, nil
	}
	return RPCNotification{message}, nil
}

// An identified request has decoded its own id, so that need not be done again.
type identified interface{ requestID() RequestId }

// decodeCall decodes a request or a notification into its method's type.
func decodeCall(c *codec, members envelope, sender string) (any, *DecodeError) {
	method := c.content(members.method)
	info, kind := Methods[string(method)], "request"
	if members.id == 0 {
		kind = "notification"
	}
	if info.Kind != kind || !contains(info.Senders, sender) {
		return nil, &DecodeError{CodeMethodNotFound, nil, ErrUnknownMethod, string(method)}
	}
	message := info.NewMessage()
	if err := decodeInto(c, message); err != nil {
		return nil, &DecodeError{CodeInvalidParams, nil, ErrInvalidParams, err}
	}
	return message, nil
}

func ptrIf(isKnown bool, id RequestId) *RequestId {
	if !isKnown {
		return nil
	}
	return Ptr(id)
}

// decodeInto also takes a type of the user's, who may have added a method to [Methods].
func decodeInto(c *codec, message any) error {
	if generated := asGenerated(message); generated != nil {
		c.at = 0
		return generated.bind(c).export()
	}
	return json.Unmarshal(c.data, message)
}

func decodeResponse(c *codec, members envelope, id RequestId, hasID bool) RPCMessage {
	// The caller may reuse the line's buffer.
	raw := func(token int) json.RawMessage { return append([]byte(nil), c.source(token)...) }
	if members.error == 0 {
		if !hasID || c.tokens[members.result].kind != '{' {
			return nil
		}
		return RPCResponse{id, raw(members.result)}
	}
	code, hasCode := read(c, c.find(members.error, "code"), asInteger)
	message, hasMessage := read(c, c.find(members.error, "message"), asString)
	hasBadID := !hasID && members.id != 0 && c.tokens[members.id].kind != 'n'
	if members.result != 0 || !hasCode || !hasMessage || hasBadID {
		return nil
	}
	number, _ := code.Int64()
	response := RPCErrorResponse{ID: ptrIf(hasID, id), Code: number, Message: message}
	if data := c.find(members.error, "data"); data != 0 {
		response.Data = raw(data)
	}
	return response
}
