namespace Mcp.Json;

using System;
using System.Buffers;
using System.Collections.Concurrent;
using System.Text;
using System.Text.Json;
using System.Text.Json.Serialization;

/// <summary>A value of a generated record or interface.</summary>
public interface ITyped;

/// <summary>Adds methods to every generated record and interface.</summary>
public static class TypedExtensions
{
    private static readonly ConcurrentDictionary<Type, ICodec> CodecsByType = new();

    /// <summary>Returns the value as one line of JSON.</summary>
    /// <exception cref="ValidationException">The value does not meet its schema.</exception>
    public static string ToJson(this ITyped value) => JsonOutput.ToText(value, WriteAny);

    internal static void WriteAny(Utf8JsonWriter output, ITyped value)
    {
        if (value is RawJson raw)
        {
            JsonOutput.Any(output, raw.ToElement());
        }
        else
        {
            CodecsByType.GetOrAdd(value.GetType(), Wire.CodecOf).WriteObject(output, value);
        }
    }
}

/// <summary>A JSON value that has not yet been decoded as any type.</summary>
public sealed class RawJson : ITyped
{
    internal RawJson(byte[] utf8) => Utf8 = utf8;

    /// <summary>The value as it was received.</summary>
    public ReadOnlyMemory<byte> Utf8 { get; }

    /// <summary>Returns the value as an element.</summary>
    public JsonElement ToElement() => JsonInput.ReadWhole(Utf8.Span, JsonInput.Any);
}

/// <summary>A codec whose type is known only at run time.</summary>
public interface ICodec
{
    /// <summary>Decodes UTF-8 that holds one JSON value.</summary>
    object? DecodeObject(ReadOnlySpan<byte> json);

    /// <summary>Decodes an element, such as the arguments of a tool call.</summary>
    object? DecodeObject(JsonElement json);

    /// <summary>Writes a value of the codec's type.</summary>
    void WriteObject(Utf8JsonWriter writer, object? value);
}

/// <summary>
/// Decodes and encodes one type, and checks its schema in both directions. Each method throws a
/// <see cref="ValidationException"/> for a value that does not meet the schema.
/// </summary>
public sealed class Codec<T> : JsonConverter<T>, ICodec
{
    private readonly Reader<T> read;
    private readonly Writer<T> write;

    internal Codec(string name, Reader<T> read, Writer<T> write)
    {
        Name = name;
        this.read = read;
        this.write = write;
    }

    internal string Name { get; }

    /// <summary>Decodes text that holds one JSON value.</summary>
    public T Decode(string json)
    {
        byte[] buffer = ArrayPool<byte>.Shared.Rent(Encoding.UTF8.GetByteCount(json));
        Span<byte> utf8 = buffer.AsSpan(0, Encoding.UTF8.GetBytes(json, buffer));
        try
        {
            return Decode(utf8);
        }
        finally
        {
            utf8.Clear();
            ArrayPool<byte>.Shared.Return(buffer);
        }
    }

    /// <summary>Decodes UTF-8 that holds one JSON value.</summary>
    public T Decode(ReadOnlySpan<byte> json) => JsonInput.ReadWhole(json, read);

    /// <summary>Decodes an element, such as the arguments of a tool call.</summary>
    public T Decode(JsonElement json) => Decode(json.GetRawText());

    /// <summary>Returns the value as one line of JSON.</summary>
    public string Encode(T value) => JsonOutput.ToText(value, write);

    /// <summary>Returns the value as one line of JSON in UTF-8.</summary>
    public byte[] EncodeUtf8(T value) =>
        JsonOutput.WriteWhole(value, write, static json => json.ToArray());

    /// <summary>Returns the value as an element.</summary>
    public JsonElement EncodeElement(T value) => JsonOutput.ToElement(value, write);

    /// <inheritdoc/>
    public override T Read(
        ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options)
    {
        T value = read(ref reader);
        return value is null || typeToConvert.IsInstanceOfType(value)
            ? value
            : throw ValidationException.Expected(typeToConvert.Name);
    }

    /// <inheritdoc/>
    public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
        write(writer, value);

    object? ICodec.DecodeObject(ReadOnlySpan<byte> json) => Decode(json);

    object? ICodec.DecodeObject(JsonElement json) => Decode(json);

    void ICodec.WriteObject(Utf8JsonWriter writer, object? value) => write(writer, (T)value!);
}

/// <summary>Connects the codecs to <see cref="JsonSerializer"/>.</summary>
public sealed class CodecFactory : JsonConverterFactory
{
    /// <inheritdoc/>
    public override bool CanConvert(Type typeToConvert) =>
        typeToConvert.IsDefined(typeof(JsonConverterAttribute), inherit: false)
        && typeToConvert.Namespace + ".Json" == GetType().Namespace;

    /// <inheritdoc/>
    public override JsonConverter CreateConverter(
        Type typeToConvert, JsonSerializerOptions options) =>
        (JsonConverter)Wire.CodecOf(typeToConvert);
}
