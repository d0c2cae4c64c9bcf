namespace Mcp.Json;

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Json;

/// <summary>Interprets the constraints that no C# type expresses. Each is a small JSON Schema.</summary>
internal static class Checks
{
    private static readonly ConcurrentDictionary<string, JsonElement> Schemas = new();

    public static T Read<T>(ref Utf8JsonReader input, string schema, Reader<T> read)
    {
        Utf8JsonReader again = input;
        T value = read(ref input);
        Verify(JsonInput.Any(ref again), schema);
        return value;
    }

    public static void Write<T>(Utf8JsonWriter output, T value, string schema, Writer<T> write)
    {
        JsonElement written = JsonOutput.ToElement(value, write);
        Verify(written, schema);
        written.WriteTo(output);
    }

    public static void Verify(JsonElement value, string schema)
    {
        if (Violation(value, Parsed(schema)) is { } found)
        {
            throw found;
        }
    }

    private static JsonElement Parsed(string schema) =>
        Schemas.GetOrAdd(
            schema, static text => JsonInput.ReadWhole(Encoding.UTF8.GetBytes(text), JsonInput.Any));

    /// <summary>An absent member is undefined, which as a schema allows anything.</summary>
    private static JsonElement Get(JsonElement parent, string key) =>
        parent.ValueKind == JsonValueKind.Object && parent.TryGetProperty(key, out var member)
            ? member
            : default;

    private static IEnumerable<JsonElement> Items(JsonElement value) =>
        value.ValueKind == JsonValueKind.Array ? value.EnumerateArray() : [];

    private static IEnumerable<JsonProperty> Members(JsonElement value) =>
        value.ValueKind == JsonValueKind.Object ? value.EnumerateObject() : [];

    private static bool Exists(JsonElement value) => value.ValueKind != JsonValueKind.Undefined;

    private static JsonNumber Number(JsonElement value) => JsonInput.ParseNumber(value.GetRawText());

    private static bool Passes(JsonElement value, JsonElement schema) =>
        Violation(value, schema) is null;

    private static ValidationException? Violation(JsonElement value, JsonElement schema)
    {
        if (schema.ValueKind != JsonValueKind.Object)
        {
            return schema.ValueKind == JsonValueKind.False ? new("not allowed here") : null;
        }
        if (!RuntimeHelpers.TryEnsureSufficientExecutionStack())
        {
            throw new JsonException("too deep to check on this thread's stack");
        }
        foreach (JsonProperty keyword in schema.EnumerateObject())
        {
            if (!Holds(value, keyword.Name, keyword.Value, schema))
            {
                string detail = $"{keyword.Name}: {keyword.Value.GetRawText()}";
                string reason = $"must satisfy {(detail.Length <= 80 ? detail : keyword.Name)}";
                return new(reason) { IsPoorMatch = true };
            }
        }
        var others = Items(Get(schema, "allOf")).ToList();
        if (Get(schema, "$ref") is { ValueKind: JsonValueKind.String } name)
        {
            others.Add(Parsed(Definitions.Schema(name.GetString()!)!));
        }
        if (Exists(Get(schema, "if")))
        {
            others.Add(Get(schema, Passes(value, Get(schema, "if")) ? "then" : "else"));
        }
        return FirstViolation(value, others) ?? ViolationInside(value, schema);
    }

    private static ValidationException? FirstViolation(JsonElement value, List<JsonElement> schemas) =>
        schemas.Select(schema => Violation(value, schema)).FirstOrDefault(found => found is not null);

    private static ValidationException? ViolationInside(JsonElement value, JsonElement schema)
    {
        var prefix = Items(Get(schema, "prefixItems")).ToList();
        int index = 0;
        foreach (JsonElement item in Items(value))
        {
            JsonElement wanted = index < prefix.Count ? prefix[index] : Get(schema, "items");
            if (Violation(item, wanted) is { } found)
            {
                return found.Under(index);
            }
            index++;
        }
        foreach (JsonProperty member in Members(value))
        {
            var wanted = Members(Get(schema, "patternProperties"))
                .Where(pattern => Patterns.Match(pattern.Name, member.Name))
                .Select(pattern => pattern.Value)
                .Prepend(Get(Get(schema, "properties"), member.Name))
                .Where(Exists)
                .DefaultIfEmpty(Get(schema, "additionalProperties"));
            if (FirstViolation(member.Value, wanted.ToList()) is { } found)
            {
                return found.Under(member.Name);
            }
        }
        return null;
    }

    private static bool Holds(JsonElement value, string keyword, JsonElement wanted, JsonElement schema) =>
        (TypeOf(value), keyword) switch
        {
            (_, "anyOf") => Items(wanted).Any(member => Passes(value, member)),
            (_, "oneOf") => Items(wanted).Count(member => Passes(value, member)) == 1,
            (_, "not") => !Passes(value, wanted),
            (_, "enum") => Items(wanted).Select(Canonical).Contains(Canonical(value)),
            ("number", "type") when wanted.ValueEquals("integer") => Number(value).IsInteger,
            (var type, "type") => wanted.ValueEquals(type),
            ("number", "minimum") => Number(value).CompareExactly(Number(wanted)) >= 0,
            ("number", "maximum") => Number(value).CompareExactly(Number(wanted)) <= 0,
            ("number", "exclusiveMinimum") => Number(value).CompareExactly(Number(wanted)) > 0,
            ("number", "exclusiveMaximum") => Number(value).CompareExactly(Number(wanted)) < 0,
            ("number", "multipleOf") => Number(value).IsMultipleOf(Number(wanted)),
            ("string", "minLength") or ("array", "minItems") or ("object", "minProperties") =>
                Size(value) >= wanted.GetDouble(),
            ("string", "maxLength") or ("array", "maxItems") or ("object", "maxProperties") =>
                Size(value) <= wanted.GetDouble(),
            ("string", "pattern") => Patterns.Match(wanted.GetString()!, value.GetString()!),
            ("array", "uniqueItems") => Items(value).DistinctBy(Canonical).Count() == Size(value),
            ("array", "contains") => IsEnough(Items(value).Count(it => Passes(it, wanted)), schema),
            ("object", "required") => Items(wanted).All(key => Exists(Get(value, key.GetString()!))),
            ("object", "propertyNames") =>
                Members(value).All(it => Passes(JsonOutput.ToElement(it.Name, JsonOutput.String), wanted)),
            _ => true,
        };

    private static bool IsEnough(int count, JsonElement schema)
    {
        var (least, most) = (Get(schema, "minContains"), Get(schema, "maxContains"));
        return count >= (Exists(least) ? least.GetDouble() : 1)
            && (!Exists(most) || count <= most.GetDouble());
    }

    private static int Size(JsonElement value) =>
        value.ValueKind switch
        {
            JsonValueKind.String => value.GetString()!.EnumerateRunes().Count(),
            JsonValueKind.Array => value.GetArrayLength(),
            _ => Members(value).DistinctBy(member => member.Name).Count(),
        };

    private static string TypeOf(JsonElement value) =>
        value.ValueKind switch
        {
            JsonValueKind.Object => "object",
            JsonValueKind.Array => "array",
            JsonValueKind.String => "string",
            JsonValueKind.Number => "number",
            JsonValueKind.Null => "null",
            _ => "boolean",
        };

    /// <summary>Returns text that is the same for equal values, such as 1 and 1.0.</summary>
    private static string Canonical(JsonElement value)
    {
        static string Counted(string text) => $"\"{text.Length}:{text}";
        var members = Members(value).Select(member => Counted(member.Name) + Canonical(member.Value));
        return value.ValueKind switch
        {
            JsonValueKind.Number => Number(value).Scientific().ToString(),
            JsonValueKind.String => Counted(value.GetString()!),
            JsonValueKind.Array => $"[{string.Join(',', Items(value).Select(Canonical))}]",
            JsonValueKind.Object => $"{{{string.Join(',', members.Order(StringComparer.Ordinal))}}}",
            _ => value.GetRawText(),
        };
    }
}
