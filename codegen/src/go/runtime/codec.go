package mcp

import (
	"encoding/json"
	"reflect"
	"strconv"
	"sync"
)

// A binding ties a Go variable to its JSON form. It decodes or encodes, as the codec says, and
// checks the schema in both directions.
//
// Decoding into structs with encoding/json would match keys in any case, take null for anything
// and drop what it does not know.
type binding[T any] func(*T, *codec) *failure

// A codec holds the state of one call that decodes or encodes.
type codec struct {
	encoding bool
	writer
	reader
	// The index of the token to decode.
	at int

	// Each object or union that is under way owns the end of these stacks.
	entries  []entry
	declared []declaration
	attempts []attempt
	// Pointers to zero variables, for borrow.
	spares []any

	// How many unions have been started on an array or an object.
	unions int
	// The outcomes of those unions. It is nil until one has been decoded in vain.
	outcomes map[unionAt]outcome
}

var codecs = sync.Pool{New: func() any { return new(codec) }}

func newCodec(encoding bool) *codec {
	c := codecs.Get().(*codec)
	c.encoding, c.at, c.depth, c.out = encoding, 0, 0, c.out[:0]
	c.entries, c.declared, c.attempts = c.entries[:0], c.declared[:0], c.attempts[:0]
	return c
}

// release keeps the buffers for another call, unless an unusually large value has grown them.
func (c *codec) release() {
	if cap(c.out)+cap(c.buffer) <= 1<<22 && cap(c.tokens) <= 1<<17 {
		c.data, c.outcomes = nil, nil
		codecs.Put(c)
	}
}

// kind returns the kind of the token to decode.
func (c *codec) kind() byte {
	return c.tokens[c.at].kind
}

// borrow lends a zero variable. A local one would be allocated whenever it is passed to a binding.
func borrow[T any](c *codec) *T {
	last := len(c.spares) - 1
	for i := last; i >= 0; i-- {
		if spare, ok := c.spares[i].(*T); ok {
			c.spares[i], c.spares = c.spares[last], c.spares[:last]
			return spare
		}
	}
	return new(T)
}

// giveBack returns what the borrowed variable held.
func giveBack[T any](c *codec, spare *T) (value T) {
	const mostSpares = 32
	value, *spare = *spare, value
	if len(c.spares) == mostSpares {
		c.spares = c.spares[:0]
	}
	c.spares = append(c.spares, spare)
	return value
}

func encodeValue[T any](value T, bind binding[T], c *codec) *failure {
	spare := borrow[T](c)
	*spare = value
	failed := bind(spare, c)
	giveBack(c, spare)
	return failed
}

func decodeValue[T any](bind binding[T], c *codec) (T, *failure) {
	spare := borrow[T](c)
	failed := bind(spare, c)
	return giveBack(c, spare), failed
}

func marshal[T any](value T, bind binding[T]) ([]byte, error) {
	c := newCodec(true)
	defer c.release()
	if failed := encodeValue(value, bind, c); failed != nil {
		return nil, failed.export()
	}
	// There is room for the newline that ends a message.
	data := make([]byte, len(c.out)+1)
	copy(data, c.out)
	return data[:len(c.out)], nil
}

// unmarshal replaces all of *into, or on failure none of it.
func unmarshal[T any](data []byte, into *T, bind binding[T]) error {
	c := newCodec(false)
	defer c.release()
	if err := c.parse(data); err != nil {
		return err
	}
	value, failed := decodeValue(bind, c)
	if failed == nil {
		*into = value
	}
	return failed.export()
}

// asAny decodes as encoding/json does with UseNumber, and encodes whatever it can.
func asAny(at *any, c *codec) *failure {
	if !c.encoding {
		*at = c.untyped(c.at)
		return nil
	}
	switch value := (*at).(type) {
	case nil:
		c.write("null")
		return nil
	case bool:
		return asBool(&value, c)
	case string:
		return asString(&value, c)
	case int:
		c.out = strconv.AppendInt(c.out, int64(value), 10)
		return nil
	case json.Number:
		return asNumber(&Number{value}, c)
	case []any:
		if value != nil {
			return encodeSlice(value, asAny, c)
		}
	case map[string]any:
		if value != nil {
			return encodeMap(value, asAny, c)
		}
	}
	if generated := asGenerated(*at); generated != nil {
		return generated.bind(c)
	}
	data, err := json.Marshal(*at)
	if err != nil {
		return &failure{message: err.Error(), cause: err}
	}
	c.out = append(c.out, data...)
	return nil
}

// A binder is a pointer to one of the generated types.
type binder interface{ bind(*codec) *failure }

var packagePath = reflect.TypeOf(Null{}).PkgPath()

// asGenerated returns nil unless value has a generated type or points to one. Having the method is
// not enough, since another package's struct may embed such a type and have its own JSON form.
func asGenerated(value any) binder {
	held := reflect.Indirect(reflect.ValueOf(value))
	if !held.IsValid() || held.Type().PkgPath() != packagePath {
		return nil
	}
	if !held.CanAddr() {
		pointer := reflect.New(held.Type())
		pointer.Elem().Set(held)
		value = pointer.Interface()
	}
	generated, _ := value.(binder)
	return generated
}
