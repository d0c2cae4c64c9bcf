namespace Mcp.Json;

using System;
using System.Buffers;
using System.Collections.Generic;
using System.Text;
using System.Text.Json;

/// <summary>Starts on the first token of its value, and stops on the last.</summary>
internal delegate T Reader<T>(ref Utf8JsonReader input);

/// <summary>A member of a union, which is tried if the value has all of the keys.</summary>
internal readonly record struct Attempt<T>(Reader<T> Read, params string[] Keys);

/// <summary>Reads the parts of a value. To look ahead, a method takes a copy of the reader.</summary>
internal static class JsonInput
{
    public const int MostLevels = 1000;
    private const int MostDigits = 1000;

    private static readonly UTF8Encoding StrictUtf8 = new(false, throwOnInvalidBytes: true);

    /// <summary>
    /// What each union, known by its first member's reader, gave at each place. It is null until an
    /// attempt fails. Without it, nested unions would take exponential time.
    /// </summary>
    [ThreadStatic]
    private static Dictionary<(Delegate, long), object?>? outcomes;

    [ThreadStatic]
    private static int openUnions;

    public static T ReadWhole<T>(ReadOnlySpan<byte> json, Reader<T> read)
    {
        var input = new Utf8JsonReader(json, new JsonReaderOptions { MaxDepth = MostLevels });
        try
        {
            input.Read();
            T value = read(ref input);
            // This throws if anything but white space follows.
            input.Read();
            return value;
        }
        catch (Exception e) when (IsMalformed(e))
        {
            throw new ValidationException($"invalid JSON: {e.Message}");
        }
    }

    /// <summary>Text that is not valid Unicode fails only when it is made a string.</summary>
    public static bool IsMalformed(Exception e) =>
        e is (JsonException and not ValidationException)
            or InvalidOperationException
            or DecoderFallbackException;

    public static void StartObject(ref Utf8JsonReader input)
    {
        if (input.TokenType != JsonTokenType.StartObject)
        {
            throw ValidationException.Expected("an object");
        }
    }

    /// <summary>Moves to the next member's value. Returns false at the object's end.</summary>
    public static bool NextKey(scoped ref Utf8JsonReader input, out ReadOnlySpan<byte> key)
    {
        input.Read();
        if (input.TokenType != JsonTokenType.PropertyName)
        {
            key = default;
            return false;
        }
        bool isPlain = !input.ValueIsEscaped && !input.HasValueSequence;
        key = isPlain ? input.ValueSpan : Encoding.UTF8.GetBytes(input.GetString()!);
        input.Read();
        return true;
    }

    public static string Text(ReadOnlySpan<byte> key) => StrictUtf8.GetString(key);

    public static string String(ref Utf8JsonReader input) => Listed(ref input, "a string");

    public static string Listed(ref Utf8JsonReader input, string description) =>
        input.TokenType == JsonTokenType.String
            ? input.GetString()!
            : throw ValidationException.Expected(description);

    public static bool Boolean(ref Utf8JsonReader input) =>
        input.TokenType is JsonTokenType.True or JsonTokenType.False
            ? input.GetBoolean()
            : throw ValidationException.Expected("a boolean");

    public static JsonNumber Number(ref Utf8JsonReader input)
    {
        if (input.TokenType != JsonTokenType.Number)
        {
            throw ValidationException.Expected("a number");
        }
        if (input.TryGetInt64(out long small))
        {
            return small;
        }
        var text = input.HasValueSequence ? input.ValueSequence.ToArray() : input.ValueSpan;
        return ParseNumber(Text(text));
    }

    public static JsonNumber ParseNumber(string text) =>
        text.Length <= MostDigits
            ? JsonNumber.FromJson(text)
            : throw new JsonException($"a number has more than {MostDigits} characters");

    public static JsonNumber Integer(ref Utf8JsonReader input) =>
        input.TokenType == JsonTokenType.Number
            ? Values.Whole(Number(ref input))
            : throw ValidationException.Expected("an integer");

    public static JsonNull Null(ref Utf8JsonReader input) =>
        input.TokenType == JsonTokenType.Null
            ? default
            : throw ValidationException.Expected("null");

    public static Never Never(ref Utf8JsonReader input) =>
        throw new ValidationException("not allowed here");

    public static JsonElement Any(ref Utf8JsonReader input) => JsonElement.ParseValue(ref input);

    public static IReadOnlyList<T> List<T>(ref Utf8JsonReader input, Reader<T> read)
    {
        if (input.TokenType != JsonTokenType.StartArray)
        {
            throw ValidationException.Expected("an array");
        }
        var items = new List<T>();
        try
        {
            while (input.Read() && input.TokenType != JsonTokenType.EndArray)
            {
                items.Add(read(ref input));
            }
        }
        catch (ValidationException e) when (e.Passing(items.Count)) { }
        return items;
    }

    public static IReadOnlyDictionary<string, T> Map<T>(ref Utf8JsonReader input, Reader<T> read)
    {
        StartObject(ref input);
        var entries = new Dictionary<string, T>();
        ReadOnlySpan<byte> key = default;
        try
        {
            while (NextKey(ref input, out key))
            {
                entries[Text(key)] = read(ref input);
            }
        }
        catch (ValidationException e) when (e.Passing(Text(key))) { }
        return entries;
    }

    /// <summary>Returns the string under a key, or null if there is none.</summary>
    public static string? Tag(Utf8JsonReader ahead, string key) =>
        Find(ref ahead, key) && ahead.TokenType == JsonTokenType.String ? ahead.GetString() : null;

    private static bool Find(ref Utf8JsonReader input, string key)
    {
        while (input.Read() && input.TokenType == JsonTokenType.PropertyName)
        {
            if (input.ValueTextEquals(key))
            {
                return input.Read();
            }
            // Unlike Skip, this also works while JsonSerializer reads a stream.
            input.TrySkip();
        }
        return false;
    }

    private static bool HasAll(in Utf8JsonReader input, string[] keys)
    {
        foreach (string key in keys)
        {
            Utf8JsonReader ahead = input;
            if (!Find(ref ahead, key))
            {
                return false;
            }
        }
        return true;
    }

    /// <summary>Reads the first member that accepts the value, or fails as the closest did.</summary>
    public static T FirstOf<T>(ref Utf8JsonReader input, params Attempt<T>[] attempts)
    {
        (Delegate, long) visit = (attempts[0].Read, input.TokenStartIndex);
        if (outcomes is not null && outcomes.TryGetValue(visit, out var known))
        {
            input.TrySkip();
            return known is ValidationException earlier ? throw earlier.Copy() : (T)known!;
        }
        object? outcome;
        openUnions++;
        try
        {
            outcome = TryEach(ref input, attempts);
            outcomes?.TryAdd(visit, outcome);
        }
        finally
        {
            outcomes = --openUnions == 0 ? null : outcomes;
        }
        return outcome is ValidationException error ? throw error.Copy() : (T)outcome!;
    }

    /// <summary>Returns the value, or the error.</summary>
    private static object? TryEach<T>(ref Utf8JsonReader input, Attempt<T>[] attempts)
    {
        Utf8JsonReader start = input;
        ValidationException? closest = null;
        foreach (Attempt<T> attempt in attempts)
        {
            try
            {
                if (HasAll(start, attempt.Keys))
                {
                    return attempt.Read(ref input);
                }
            }
            catch (ValidationException e)
            {
                closest = closest is null || (closest.IsPoorMatch && !e.IsPoorMatch) ? e : closest;
                input = start;
                outcomes ??= [];
            }
        }
        // If every member lacks a required key, the first one will say which.
        return closest ?? (object?)attempts[0].Read(ref input);
    }
}
