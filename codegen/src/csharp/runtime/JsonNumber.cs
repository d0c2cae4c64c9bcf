namespace Mcp.Json;

using System;
using System.Globalization;
using System.Numerics;

/// <summary>A JSON number as it was written: 50 and 50.0 stay apart, and no digit is lost.</summary>
public readonly record struct JsonNumber
{
    private static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

    private JsonNumber(long small, string? text) => (Small, Text) = (small, text);

    internal long Small { get; }

    /// <summary>Null if the number is written as a 64-bit integer.</summary>
    internal string? Text { get; }

    /// <summary>Whether the number is whole. As in JSON Schema, 50.0 is.</summary>
    public bool IsInteger => Text is null || Scientific().Exponent >= 0;

    /// <summary>Converts an integer.</summary>
    public static implicit operator JsonNumber(long value) => new(value, null);

    /// <summary>Converts a finite number.</summary>
    public static implicit operator JsonNumber(double value) =>
        double.IsFinite(value)
            ? FromJson(value.ToString(Invariant))
            : throw ValidationException.Expected("a finite number");

    /// <summary>Converts a decimal number.</summary>
    public static implicit operator JsonNumber(decimal value) => FromJson(value.ToString(Invariant));

    internal static JsonNumber FromJson(string text) =>
        long.TryParse(text, NumberStyles.AllowLeadingSign, Invariant, out long small)
            ? new(small, null)
            : new(0, text);

    /// <summary>Returns the nearest double.</summary>
    public double ToDouble() => Text is null ? Small : double.Parse(Text, Invariant);

    /// <summary>Returns the exact value.</summary>
    /// <exception cref="OverflowException">It has a fraction, or is too large.</exception>
    public long ToInt64() => Text is null ? Small : long.Parse(Text, NumberStyles.Float, Invariant);

    /// <summary>Returns the number as JSON.</summary>
    public override string ToString() => Text ?? Small.ToString(Invariant);

    /// <summary>The same parts for equal numbers. Zero has no digits.</summary>
    internal (int Sign, string Digits, BigInteger Exponent) Scientific()
    {
        string text = ToString();
        string[] parts = text.TrimStart('-').Split('e', 'E');
        string[] halves = parts[0].Split('.');
        string padded = string.Concat(halves).TrimStart('0');
        string digits = padded.TrimEnd('0');
        BigInteger exponent = parts.Length > 1 ? BigInteger.Parse(parts[1], Invariant) : 0;
        exponent += padded.Length - digits.Length - (halves.Length > 1 ? halves[1].Length : 0);
        return digits == "" ? (0, "", 0) : (text[0] == '-' ? -1 : 1, digits, exponent);
    }

    internal int CompareExactly(JsonNumber other)
    {
        if (Text is null && other.Text is null)
        {
            return Small.CompareTo(other.Small);
        }
        var (left, right) = (Scientific(), other.Scientific());
        if (left.Sign != right.Sign)
        {
            return left.Sign - right.Sign;
        }
        int size = (left.Exponent + left.Digits.Length - right.Exponent - right.Digits.Length).Sign;
        return left.Sign * (size != 0 ? size : string.CompareOrdinal(left.Digits, right.Digits));
    }

    /// <summary>Never expands the exponent, which for 1e999999999 would take minutes.</summary>
    internal bool IsMultipleOf(JsonNumber step)
    {
        var (value, unit) = (Scientific(), step.Scientific());
        // The digits do not end in zero, so no smaller power of ten leaves a whole quotient.
        if (value.Sign == 0 || value.Exponent < unit.Exponent)
        {
            return value.Sign == 0;
        }
        BigInteger divisor = BigInteger.Parse(unit.Digits, Invariant);
        BigInteger power = BigInteger.ModPow(10, value.Exponent - unit.Exponent, divisor);
        return (BigInteger.Parse(value.Digits, Invariant) * power % divisor).IsZero;
    }
}
