// Reads a conversation of revision 2025-11-25 from a file. Prints one JSON line for each kind of
// work, with the nanoseconds of CPU time per message in each round: ours, and the official SDK's.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"runtime"
	"syscall"

	sdkjson "github.com/modelcontextprotocol/go-sdk/internal/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/modelcontextprotocol/go-sdk/race/mcp"
)

const rounds = 11

// sdkTypes make the SDK's params and result for each method.
var sdkTypes = map[string][2]func() any{
	"completion/complete": {newOf[sdk.CompleteParams], newOf[sdk.CompleteResult]},
	"resources/read":      {newOf[sdk.ReadResourceParams], newOf[sdk.ReadResourceResult]},
	"tools/call":          {newOf[sdk.CallToolParams], newOf[sdk.CallToolResult]},
	"tools/list":          {newOf[sdk.ListToolsParams], newOf[sdk.ListToolsResult]},
}

var (
	works []string
	jobs  = map[string][][2]func() any{}
	sink  any
)

func main() {
	// The collector's work then falls on the side that caused it.
	runtime.GOMAXPROCS(1)
	lines := bytes.Split(must(os.ReadFile(os.Args[1])), []byte("\n"))
	for at, line := range lines[:len(lines)-1] {
		if request, ok := must(jsonrpc.DecodeMessage(line)).(*jsonrpc.Request); ok {
			if types, ok := sdkTypes[request.Method]; ok {
				addRequest(line, types[0])
				addResponse(lines[at+1], mcp.Methods[request.Method].NewResult, types[1])
			}
		}
	}
	for _, work := range works {
		var times [2][rounds]float64
		for round := range rounds {
			for side := range times {
				times[side][round] = measure(jobs[work], side)
			}
		}
		check(json.NewEncoder(os.Stdout).Encode([]any{work, times}))
	}
}

func addRequest(line []byte, newParams func() any) {
	ours := func() any { return must(mcp.DecodeClientMessage(line)).(mcp.RPCRequest).Request }
	theirs := func() any {
		return sdkUnmarshal(must(jsonrpc.DecodeMessage(line)).(*jsonrpc.Request).Params, newParams())
	}
	add("decode requests", ours, theirs)
	request, params := ours().(json.Marshaler), theirs()
	envelope := must(jsonrpc.DecodeMessage(line)).(*jsonrpc.Request)
	add("encode requests", func() any { return must(request.MarshalJSON()) }, func() any {
		envelope.Params = must(json.Marshal(params))
		return must(jsonrpc.EncodeMessage(envelope))
	})
}

func addResponse(line []byte, newOurs, newTheirs func() any) {
	unmarshal := func(data []byte) any {
		result := newOurs()
		check(result.(json.Unmarshaler).UnmarshalJSON(data))
		return result
	}
	ours := func() any {
		return unmarshal(must(mcp.DecodeServerMessage(line)).(mcp.RPCResponse).Result.(json.RawMessage))
	}
	theirs := func() any {
		return sdkUnmarshal(must(jsonrpc.DecodeMessage(line)).(*jsonrpc.Response).Result, newTheirs())
	}
	add("decode responses", ours, theirs)
	response, result := must(mcp.DecodeServerMessage(line)).(mcp.RPCResponse), theirs()
	response.Result = ours()
	envelope := must(jsonrpc.DecodeMessage(line)).(*jsonrpc.Response)
	bare := envelope.Result
	add("encode responses", func() any { return must(response.MarshalJSON()) }, func() any {
		envelope.Result = must(json.Marshal(result))
		return must(jsonrpc.EncodeMessage(envelope))
	})
	add("decode bare results", func() any { return unmarshal(bare) }, func() any { return sdkUnmarshal(bare, newTheirs()) })
	add("encode bare results", func() any { return must(response.Result.(json.Marshaler).MarshalJSON()) }, func() any {
		return must(json.Marshal(result))
	})
}

// sdkUnmarshal is how the SDK decodes params and results, with a faster parser than encoding/json.
func sdkUnmarshal(data []byte, into any) any {
	check(sdkjson.Unmarshal(data, into))
	return into
}

func add(work string, ours, theirs func() any) {
	if jobs[work] == nil {
		works = append(works, work)
	}
	jobs[work] = append(jobs[work], [2]func() any{ours, theirs})
}

func measure(jobs [][2]func() any, side int) float64 {
	start := cpuTime()
	for _, job := range jobs {
		sink = job[side]()
	}
	return float64(cpuTime()-start) / float64(len(jobs))
}

func cpuTime() int64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func newOf[T any]() any {
	return new(T)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
