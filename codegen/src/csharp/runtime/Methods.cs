namespace Mcp.Json;

using System.Collections.Generic;

/// <summary>What kind of message a method is.</summary>
public enum MethodKind
{
    Request,
    Notification,
    InputRequest,
}

/// <summary>One of the two peers.</summary>
public enum Side
{
    Client,
    Server,
}

/// <summary>
/// Says who sends a method, and how to decode it. A notification has no result. An interim result
/// may answer in place of the result.
/// </summary>
public sealed record MethodInfo(
    MethodKind Kind,
    IReadOnlyList<Side> Senders,
    ICodec Message,
    ICodec? Result,
    IReadOnlyList<ICodec> InterimResults);

/// <summary>The methods of the protocol.</summary>
public static class Methods
{
    /// <summary>Each method, by its name on the wire.</summary>
}
