// A stdio server with one tool, for every revision of the protocol. Its types come from
//
//	mcplumb gen 2026-07-28 --since 2024-11-05 --lenient --lang go --out lenient
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"log"
	"os"

	mcp "conformance/lenient"
)

var capabilities = mcp.ServerCapabilities{Tools: &mcp.ServerCapabilitiesTools{}}

func handle(request any) any {
	switch request := request.(type) {
	case *mcp.InitializeRequest:
		version := "2025-11-25"
		for _, known := range mcp.ProtocolVersions {
			if known == request.Params.ProtocolVersion {
				version = known
			}
		}
		info := mcp.Implementation{Name: "echo", Version: "1.0.0"}
		return mcp.InitializeResult{ProtocolVersion: version, Capabilities: capabilities, ServerInfo: info}
	case *mcp.DiscoverRequest:
		return mcp.DiscoverResult{SupportedVersions: mcp.ProtocolVersions, Capabilities: capabilities, CacheScope: mcp.CacheScopePublic}
	case *mcp.ListToolsRequest:
		tool := mcp.Tool{Name: "echo", InputSchema: mcp.ToolInputSchema{Type: mcp.Ptr("object")}}
		return mcp.ListToolsResult{Tools: []mcp.Tool{tool}, TTLMs: &mcp.Integer{}, CacheScope: mcp.Ptr(mcp.CacheScopePublic)}
	case *mcp.CallToolRequest:
		text, _ := request.Params.Arguments["text"].(string)
		return mcp.CallToolResult{Content: []mcp.ContentBlock{{TextContent: &mcp.TextContent{Text: text}}}}
	}
	return nil
}

func answer(line []byte) any {
	message, err := mcp.DecodeClientMessage(line)
	var failure *mcp.DecodeError
	if errors.As(err, &failure) && failure.Response() != nil {
		return failure.Response()
	}
	request, isRequest := message.(mcp.RPCRequest)
	if !isRequest {
		return nil
	}
	if result := handle(request.Request); result != nil {
		return mcp.RPCResponse{ID: request.ID, Result: result}
	}
	return mcp.RPCErrorResponse{ID: &request.ID, Code: mcp.CodeMethodNotFound, Message: "Method not found"}
}

func main() {
	lines, output := bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		if response := answer(lines.Bytes()); response != nil {
			if err := output.Encode(response); err != nil {
				log.Fatal(err)
			}
		}
	}
}
