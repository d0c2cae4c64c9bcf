namespace Mcp.Json;

using System;
using System.Text.Json;

/// <summary>Checks a lenient value against its whole schema.</summary>
public static class Strict
{
    /// <summary>Returns if types generated without <c>--lenient</c> would accept the value.</summary>
    /// <exception cref="ValidationException">They would not.</exception>
    public static void CheckStrict(this ITyped value)
    {
        Type type = value.GetType().DeclaringType ?? value.GetType();
        Check(type.Name, JsonOutput.ToElement(value, TypedExtensions.WriteAny));
    }

    /// <summary>Checks a value whose type has no record or interface of its own.</summary>
    public static void CheckStrict<T>(this Codec<T> codec, T value) =>
        Check(codec.Name, codec.EncodeElement(value));

    private static void Check(string name, JsonElement value) =>
        Checks.Verify(
            value,
            Definitions.Schema(name) ?? throw new ArgumentException($"the schema has no type {name}"));
}
