// Command atlas is a sound server on the official Go SDK.
//
// Usage: atlas stdio|http|stateless
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type terms struct {
	Left  int `json:"left"`
	Right int `json:"right"`
}

type total struct {
	Sum int `json:"sum"`
}

func add(_ context.Context, _ *mcp.CallToolRequest, in terms) (*mcp.CallToolResult, total, error) {
	return nil, total{in.Left + in.Right}, nil
}

func visit(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	content := &mcp.TextContent{Text: "Visit " + request.Params.Arguments["city"]}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: content}}}, nil
}

func complete(_ context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	values := []string{}
	for _, name := range []string{"norway", "portugal"} {
		if strings.HasPrefix(name, request.Params.Argument.Value) {
			values = append(values, name)
		}
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: values}}, nil
}

func main() {
	info := &mcp.Implementation{Name: "atlas", Version: "1.0.0"}
	server := mcp.NewServer(info, &mcp.ServerOptions{CompletionHandler: complete})
	mcp.AddTool(server, &mcp.Tool{Name: "add", Description: "Adds two numbers."}, add)
	arguments := []*mcp.PromptArgument{{Name: "country"}, {Name: "city"}}
	server.AddPrompt(&mcp.Prompt{Name: "visit", Description: "Plans a visit.", Arguments: arguments}, visit)

	if os.Args[1] == "stdio" {
		if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
		return
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/mcp\n", listener.Addr())
	options := &mcp.StreamableHTTPOptions{Stateless: os.Args[1] == "stateless"}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
	log.Fatal(http.Serve(listener, handler))
}
