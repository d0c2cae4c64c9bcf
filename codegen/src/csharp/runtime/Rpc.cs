namespace Mcp.Json;

using System;
using System.Linq;
using System.Text;
using System.Text.Json;
using RequestId = global::Mcp.RequestId;

/// <summary>Decodes whole JSON-RPC messages, and writes responses.</summary>
public static class Rpc
{
    private static readonly Codec<RequestId> IdCodec = Codecs.RequestId;

    /// <summary>Why a line is not a message.</summary>
    public enum Failure
    {
        NotJson,
        InvalidRequest,
        InvalidResponse,
        UnknownMethod,
        InvalidParams,
    }

    /// <summary>Decodes one line that a client has sent.</summary>
    /// <exception cref="DecodeException">The line is not a message.</exception>
    public static Message DecodeClientMessage(string line) =>
        Decode(Side.Client, Encoding.UTF8.GetBytes(line));

    /// <summary>Decodes one line that a server has sent.</summary>
    /// <exception cref="DecodeException">The line is not a message.</exception>
    public static Message DecodeServerMessage(string line) =>
        Decode(Side.Server, Encoding.UTF8.GetBytes(line));

    /// <summary>Decodes one line of UTF-8.</summary>
    /// <exception cref="DecodeException">The line is not a message.</exception>
    public static Message Decode(Side sender, ReadOnlySpan<byte> line)
    {
        Envelope envelope;
        try
        {
            envelope = JsonInput.ReadWhole(line, Envelope.Read);
        }
        catch (ValidationException e)
        {
            throw new DecodeException(Failure.NotJson, null, e.Message);
        }
        RequestId? id = null;
        try
        {
            id = envelope.Id is { } place ? IdCodec.Decode(line[place]) : null;
        }
        catch (ValidationException)
        {
            // The message decides below whether it needs one.
        }
        return !envelope.HasMethod && (envelope.Result ?? envelope.Error) is not null
            ? DecodeResponse(envelope, id, line)
            : DecodeCall(envelope, id, sender, line);
    }

    private static Message DecodeCall(
        Envelope envelope, RequestId? id, Side sender, ReadOnlySpan<byte> line)
    {
        if (!envelope.HasVersion || envelope.Method is null || (envelope.Id is not null && id is null))
        {
            const string Wanted = "\"jsonrpc\": \"2.0\", a method, and any id as a string or integer";
            throw new DecodeException(Failure.InvalidRequest, id, $"expected {Wanted}");
        }
        MethodKind kind = id is null ? MethodKind.Notification : MethodKind.Request;
        if (!Methods.All.TryGetValue(envelope.Method, out var info)
            || info.Kind != kind
            || !info.Senders.Contains(sender))
        {
            throw new DecodeException(Failure.UnknownMethod, id, envelope.Method);
        }
        try
        {
            var message = (ITyped)info.Message.DecodeObject(line)!;
            return id is null ? new Notification(message) : new Request(id, message);
        }
        catch (ValidationException e)
        {
            throw new DecodeException(Failure.InvalidParams, id, e.Message);
        }
    }

    private static Message DecodeResponse(Envelope envelope, RequestId? id, ReadOnlySpan<byte> line)
    {
        if (envelope is { HasVersion: true, Error: null, Result: { } result }
            && id is not null
            && line[result][0] == '{')
        {
            return new Response(id, new RawJson(line[result].ToArray()));
        }
        if (envelope is { HasVersion: true, Result: null, Error: { } error }
            && (id is not null || envelope.Id is not { } place || line[place][0] == 'n'))
        {
            try
            {
                return JsonInput.ReadWhole(line[error], ReadError) with { Id = id };
            }
            catch (Exception e) when (e is ValidationException or OverflowException)
            {
                throw new DecodeException(Failure.InvalidResponse, id, e.Message);
            }
        }
        const string Wanted = "\"jsonrpc\": \"2.0\", an id, and either a result or an error";
        throw new DecodeException(Failure.InvalidResponse, id, $"expected {Wanted}");
    }

    private static ErrorResponse ReadError(ref Utf8JsonReader input)
    {
        var members = JsonInput.Map(ref input, JsonInput.Any);
        T Member<T>(string key, Reader<T> read) =>
            members.TryGetValue(key, out var value)
                ? JsonInput.ReadWhole(Encoding.UTF8.GetBytes(value.GetRawText()), read)
                : throw ValidationException.Missing(key);
        return new ErrorResponse(
            null,
            Member("code", JsonInput.Integer).ToInt64(),
            Member("message", JsonInput.String),
            members.TryGetValue("data", out var data) ? data : null);
    }

    private static void StartResponse(Utf8JsonWriter output, RequestId? id)
    {
        output.WriteStartObject();
        output.WriteString("jsonrpc"u8, "2.0"u8);
        if (id is not null || !Protocol.OmitsUnknownId)
        {
            output.WritePropertyName("id"u8);
            JsonOutput.Nullable(output, id, ((ICodec)IdCodec).WriteObject);
        }
    }

    /// <summary>A request, a notification, a result or an error.</summary>
    public abstract record Message
    {
        /// <summary>Returns the message as one line of JSON.</summary>
        public string ToJson() => JsonOutput.ToText(this, static (output, it) => it.WriteTo(output));

        /// <summary>Writes the message.</summary>
        public abstract void WriteTo(Utf8JsonWriter output);
    }

    /// <summary>A request, whose value has its method's own type.</summary>
    public sealed record Request(RequestId Id, ITyped Value) : Message
    {
        /// <inheritdoc/>
        public override void WriteTo(Utf8JsonWriter output) => TypedExtensions.WriteAny(output, Value);
    }

    /// <summary>A notification, whose value has its method's own type.</summary>
    public sealed record Notification(ITyped Value) : Message
    {
        /// <inheritdoc/>
        public override void WriteTo(Utf8JsonWriter output) => TypedExtensions.WriteAny(output, Value);
    }

    /// <summary>A successful response. A decoded one holds <see cref="RawJson"/>.</summary>
    public sealed record Response(RequestId Id, ITyped Result) : Message
    {
        /// <summary>Decodes the result as the type that the request with this id calls for.</summary>
        public T ResultAs<T>(Codec<T> codec) =>
            Result is RawJson raw ? codec.Decode(raw.Utf8.Span) : codec.Decode(Result.ToJson());

        /// <inheritdoc/>
        public override void WriteTo(Utf8JsonWriter output)
        {
            StartResponse(output, JsonOutput.NotNull(Id, "an id"));
            output.WritePropertyName("result"u8);
            TypedExtensions.WriteAny(output, JsonOutput.NotNull(Result, "a result"));
            output.WriteEndObject();
        }
    }

    /// <summary>A failure. The id is null if the request's could not be read.</summary>
    public sealed record ErrorResponse(RequestId? Id, long Code, string Text, JsonElement? Data = null)
        : Message
    {
        /// <inheritdoc/>
        public override void WriteTo(Utf8JsonWriter output)
        {
            StartResponse(output, Id);
            output.WriteStartObject("error"u8);
            output.WriteNumber("code"u8, Code);
            output.WriteString("message"u8, JsonOutput.NotNull(Text, "a message"));
            if (Data is { } data)
            {
                output.WritePropertyName("data"u8);
                JsonOutput.Any(output, data);
            }
            output.WriteEndObject();
            output.WriteEndObject();
        }
    }

    /// <summary>Says why a line is not a message, and what to answer.</summary>
    public sealed class DecodeException : Exception
    {
        internal DecodeException(Failure kind, RequestId? id, string reason)
            : base($"{Describe(kind).Summary}: {reason}") => (Kind, Id) = (kind, id);

        public Failure Kind { get; }

        /// <summary>Null for a notification, and if the id could not be read.</summary>
        public RequestId? Id { get; }

        /// <summary>The JSON-RPC error code.</summary>
        public long Code => Describe(Kind).Code;

        /// <summary>The error to send back. A notification or a response is never answered.</summary>
        public ErrorResponse? Response =>
            Kind is Failure.NotJson or Failure.InvalidRequest
            || (Kind != Failure.InvalidResponse && Id is not null)
                ? new(Id, Code, Message)
                : null;

        private static (long Code, string Summary) Describe(Failure kind) =>
            kind switch
            {
                Failure.NotJson => (Protocol.ParseError, "parse error"),
                Failure.InvalidRequest => (Protocol.InvalidRequest, "invalid request"),
                Failure.InvalidResponse => (Protocol.InvalidRequest, "invalid response"),
                Failure.UnknownMethod => (Protocol.MethodNotFound, "method not found"),
                _ => (Protocol.InvalidParams, "invalid params"),
            };
    }

    /// <summary>The members of a message that JSON-RPC defines, or their places in the line.</summary>
    private record struct Envelope(
        bool HasVersion, bool HasMethod, string? Method, Range? Id, Range? Result, Range? Error)
    {
        public static Envelope Read(ref Utf8JsonReader input)
        {
            Envelope found = default;
            if (input.TokenType != JsonTokenType.StartObject)
            {
                input.Skip();
                return found;
            }
            while (JsonInput.NextKey(ref input, out var key))
            {
                bool isString = input.TokenType == JsonTokenType.String;
                int start = (int)input.TokenStartIndex;
                input.Skip();
                Range place = start..(int)input.BytesConsumed;
                if (key.SequenceEqual("jsonrpc"u8))
                {
                    found.HasVersion = isString && input.ValueTextEquals("2.0"u8);
                }
                else if (key.SequenceEqual("method"u8))
                {
                    (found.HasMethod, found.Method) = (true, isString ? input.GetString() : null);
                }
                found.Id = key.SequenceEqual("id"u8) ? place : found.Id;
                found.Result = key.SequenceEqual("result"u8) ? place : found.Result;
                found.Error = key.SequenceEqual("error"u8) ? place : found.Error;
            }
            return found;
        }
    }
}
