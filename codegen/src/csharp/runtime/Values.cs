namespace Mcp.Json;

using System.Collections.Generic;

/// <summary>The value of an optional key that may hold null. An absent key has none.</summary>
public readonly record struct Present<T>(T Value)
{
    /// <summary>Wraps a value.</summary>
    public static implicit operator Present<T>(T value) => new(value);
}

/// <summary>JSON's null, where the schema allows nothing else.</summary>
public readonly record struct JsonNull;

/// <summary>The type of a schema that allows no value.</summary>
public sealed class Never
{
    private Never() { }
}

/// <summary>The checks that decoding and encoding share. Each returns its value.</summary>
internal static class Values
{
    public static JsonNumber Whole(JsonNumber value) =>
        value.IsInteger ? value : throw ValidationException.Expected("an integer");

    public static JsonNumber Between(JsonNumber value, double least, double most)
    {
        double nearest = value.ToDouble();
        if (nearest >= least && nearest <= most)
        {
            return value;
        }
        throw ValidationException.Expected(
            nearest < least ? $"at least {(JsonNumber)least}" : $"at most {(JsonNumber)most}");
    }

    public static JsonNumber ExactNumber(JsonNumber value, string constant) =>
        value.CompareExactly(JsonNumber.FromJson(constant)) == 0
            ? value
            : throw ValidationException.Expected(constant);

    public static string Exactly(string value, string constant) =>
        value == constant ? value : throw ValidationException.Expected($"\"{constant}\"");

    public static bool Exactly(bool value, bool constant) =>
        value == constant ? value : throw ValidationException.Expected(constant ? "true" : "false");

    public static IReadOnlyList<T> AtMost<T>(IReadOnlyList<T> items, int most) =>
        items is null || items.Count <= most
            ? items!
            : throw ValidationException.Expected($"at most {most} items, not {items.Count}");

    /// <summary>Stands for a constant, which has been read and needs no storage.</summary>
    public static T After<TConstant, T>(TConstant _, T value) => value;
}
