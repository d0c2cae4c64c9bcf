namespace Mcp.Json;

using System;
using System.Buffers;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Encodings.Web;
using System.Text.Json;

internal delegate void Writer<T>(Utf8JsonWriter output, T value);

/// <summary>Writes the parts of a value.</summary>
internal static class JsonOutput
{
    private const int LargestSpare = 1 << 16;

    /// <summary>The lengths of the strings that <see cref="LongString"/> writes.</summary>
    private const int ShortestLong = 64, LongestLong = 1 << 20;

    /// <summary>The characters that the default encoder leaves as they are.</summary>
    private static readonly SearchValues<char> Unescaped = SearchValues.Create(
        Enumerable.Range(0, 128)
            .Where(it => !JavaScriptEncoder.Default.WillEncode(it))
            .Select(it => (char)it)
            .ToArray());

    [ThreadStatic]
    private static Sink? spare;

    public delegate TResult Finisher<TResult>(ReadOnlySpan<byte> json);

    public static TResult WriteWhole<T, TResult>(T value, Writer<T> write, Finisher<TResult> finish)
    {
        Sink sink = spare ?? new Sink();
        spare = null;
        try
        {
            write(sink.Output, value);
        }
        catch (InvalidOperationException e)
        {
            throw new ValidationException($"invalid JSON: {e.Message}");
        }
        sink.Output.Flush();
        TResult result = finish(sink.Buffer.WrittenSpan);
        sink.Output.Reset();
        sink.Buffer.ResetWrittenCount();
        spare = sink.Buffer.Capacity <= LargestSpare ? sink : null;
        return result;
    }

    public static string ToText<T>(T value, Writer<T> write) =>
        WriteWhole(value, write, static json => Encoding.UTF8.GetString(json));

    public static JsonElement ToElement<T>(T value, Writer<T> write) =>
        WriteWhole(value, write, static json => JsonInput.ReadWhole(json, JsonInput.Any));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static T NotNull<T>(T? value, string description)
        where T : class => value ?? throw UnexpectedNull(description);

    private static ValidationException UnexpectedNull(string description) =>
        ValidationException.Expected($"{description}, not null");

    public static void StartObject(Utf8JsonWriter output, object value)
    {
        NotNull(value, "an object");
        output.WriteStartObject();
    }

    /// <summary>Writes a key, and returns it.</summary>
    public static string Key(Utf8JsonWriter output, JsonEncodedText encoded, string key)
    {
        output.WritePropertyName(encoded);
        return key;
    }

    public static void String(Utf8JsonWriter output, string value)
    {
        if (NotNull(value, "a string").Length is >= ShortestLong and <= LongestLong
            && output.Options is { Encoder: null, Indented: false })
        {
            LongString(output, value);
        }
        else
        {
            output.WriteStringValue(value);
        }
    }

    /// <summary>
    /// Writes what <c>WriteStringValue</c> would. That goes one character at a time after the first
    /// escape, whereas this gives the encoder only the parts that need it and copies the others.
    /// </summary>
    private static void LongString(Utf8JsonWriter output, ReadOnlySpan<char> rest)
    {
        // An escape takes at most six characters.
        char[] json = ArrayPool<char>.Shared.Rent((rest.Length * 6) + 2);
        json[0] = '"';
        int length = 1;
        while (!rest.IsEmpty)
        {
            int plain = rest.IndexOfAnyExcept(Unescaped) is >= 0 and var found ? found : rest.Length;
            rest[..plain].CopyTo(json.AsSpan(length));
            length += plain;
            rest = rest[plain..];
            int special = rest.IndexOfAny(Unescaped) is >= 0 and var next ? next : rest.Length;
            JavaScriptEncoder.Default.Encode(rest[..special], json.AsSpan(length), out _, out int written);
            length += written;
            rest = rest[special..];
        }
        json[length++] = '"';
        output.WriteRawValue(json.AsSpan(0, length), skipInputValidation: true);
        json.AsSpan(0, length).Clear();
        ArrayPool<char>.Shared.Return(json);
    }

    public static void Boolean(Utf8JsonWriter output, bool value) => output.WriteBooleanValue(value);

    public static void Number(Utf8JsonWriter output, JsonNumber value)
    {
        if (value.Text is null)
        {
            output.WriteNumberValue(value.Small);
        }
        else
        {
            output.WriteRawValue(value.Text, skipInputValidation: true);
        }
    }

    public static void Integer(Utf8JsonWriter output, JsonNumber value) =>
        Number(output, Values.Whole(value));

    public static void Null(Utf8JsonWriter output, JsonNull _) => output.WriteNullValue();

    public static void Never(Utf8JsonWriter output, Never _) =>
        throw new ValidationException("not allowed here");

    public static void Any(Utf8JsonWriter output, JsonElement value)
    {
        if (value.ValueKind == JsonValueKind.Undefined)
        {
            throw ValidationException.Expected("a JSON value");
        }
        value.WriteTo(output);
    }

    public static void Nullable<T>(Utf8JsonWriter output, T? value, Writer<T> write)
        where T : class => WriteUnlessNull(output, value is null, value!, write);

    public static void Nullable<T>(Utf8JsonWriter output, T? value, Writer<T> write)
        where T : struct => WriteUnlessNull(output, value is null, value ?? default, write);

    private static void WriteUnlessNull<T>(
        Utf8JsonWriter output, bool isNull, T value, Writer<T> write)
    {
        if (isNull)
        {
            output.WriteNullValue();
        }
        else
        {
            write(output, value);
        }
    }

    public static void List<T>(Utf8JsonWriter output, IReadOnlyList<T> items, Writer<T> write)
    {
        NotNull<object>(items, "an array");
        // A span saves an interface call for each item.
        ReadOnlySpan<T> span = CollectionsMarshal.AsSpan(items as List<T> ?? [.. items]);
        int index = 0;
        output.WriteStartArray();
        try
        {
            for (; index < span.Length; index++)
            {
                write(output, span[index]);
            }
        }
        catch (ValidationException e) when (e.Passing(index)) { }
        output.WriteEndArray();
    }

    public static void Map<T>(
        Utf8JsonWriter output, IReadOnlyDictionary<string, T> entries, Writer<T> write)
    {
        StartObject(output, entries);
        Extra(output, entries, write, []);
        output.WriteEndObject();
    }

    /// <summary>Writes the null that lenient decoding kept for an absent key, if any.</summary>
    public static void KeptNull<T>(
        Utf8JsonWriter output, string key, IReadOnlyDictionary<string, T>? extra)
    {
        if (extra is not null && extra.ContainsKey(key))
        {
            output.WriteNull(key);
        }
    }

    /// <summary>Writes undeclared keys. A declared one may be among them only as a kept null.</summary>
    public static void Extra<T>(
        Utf8JsonWriter output,
        IReadOnlyDictionary<string, T> extra,
        Writer<T> write,
        params string[] declared)
    {
        foreach (var (key, value) in extra)
        {
            try
            {
                if (Array.IndexOf(declared, key) < 0)
                {
                    output.WritePropertyName(key);
                    write(output, value);
                }
                else if (ToElement(value, write).ValueKind != JsonValueKind.Null)
                {
                    throw new ValidationException("declared, so it cannot be an extra key");
                }
            }
            catch (ValidationException e) when (e.Passing(key)) { }
        }
    }

    private sealed class Sink
    {
        public Sink() => Output = new(Buffer, new JsonWriterOptions { SkipValidation = true });

        public ArrayBufferWriter<byte> Buffer { get; } = new(1024);

        public Utf8JsonWriter Output { get; }
    }
}
