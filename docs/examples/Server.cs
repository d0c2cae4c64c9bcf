// A stdio server with one tool, for every revision of the protocol. Its types come from
//
//   mcplumb gen 2026-07-28 --since 2024-11-05 --lenient --lang csharp --package Lenient --out Lenient

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Lenient;
using Lenient.Json;

internal static class Server
{
    private static readonly ServerCapabilities Capabilities = new() { Tools = new() };

    private static ITyped? Handle(ITyped request) => request switch
    {
        InitializeRequest { Params.ProtocolVersion: var wanted } => new InitializeResult
        {
            ProtocolVersion = Protocol.AllVersions.Contains(wanted) ? wanted : "2025-11-25",
            Capabilities = Capabilities,
            ServerInfo = new() { Name = "echo", Version = "1.0.0" },
        },
        DiscoverRequest => new DiscoverResult
        {
            SupportedVersions = Protocol.AllVersions,
            Capabilities = Capabilities,
            TtlMs = 0,
            CacheScope = CacheScope.Public,
        },
        ListToolsRequest => new ListToolsResult
        {
            Tools = [new Tool { Name = "echo", InputSchema = new() { Type = "object" } }],
            TtlMs = 0,
            CacheScope = CacheScope.Public,
        },
        CallToolRequest call => new CallToolResult
        {
            Content = [new TextContent { Text = $"{call.Params.Arguments?.GetValueOrDefault("text")}" }],
        },
        _ => null,
    };

    private static Rpc.Message? Answer(string line)
    {
        try
        {
            if (Rpc.DecodeClientMessage(line) is not Rpc.Request request)
            {
                return null;
            }
            return Handle(request.Value) is { } result
                ? new Rpc.Response(request.Id, result)
                : new Rpc.ErrorResponse(request.Id, Protocol.MethodNotFound, "Method not found");
        }
        catch (Rpc.DecodeException e)
        {
            return e.Response;
        }
    }

    public static void Main()
    {
        using var input = new StreamReader(Console.OpenStandardInput());
        while (input.ReadLine() is { } line)
        {
            if (Answer(line) is { } response)
            {
                Console.WriteLine(response.ToJson());
            }
        }
    }
}
