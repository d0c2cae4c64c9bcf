namespace Mcp.Json;

using System.Collections.Generic;

/// <summary>
/// Says how to decode a tool's arguments and its structured content. A tool without an
/// outputSchema has no result.
/// </summary>
public sealed record ToolInfo(ICodec Arguments, ICodec? Result);

/// <summary>The tools of the server.</summary>
public static class Tools
{
    /// <summary>Each tool, by its name.</summary>
}
