namespace Mcp.Json;

using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;

/// <summary>
/// A schema's regular expression. Those match code points, but .NET matches UTF-16 units. So each
/// code point from U+D800 on becomes one unit, by its rank among those that the pattern mentions.
/// </summary>
internal sealed class Patterns
{
    private const int FirstRanked = 0xD800;

    /// <summary>.NET's own word boundary also counts letters outside ASCII.</summary>
    private const string Word = "[0-9A-Z_a-z]";
    private const string WordBoundary = $"(?:(?<={Word})(?!{Word})|(?<!{Word})(?={Word}))";

    private static readonly ConcurrentDictionary<string, Patterns> Compiled = new();

    private readonly int[] mentioned;
    private readonly Regex regex;

    private Patterns(string pattern)
    {
        var points = pattern.EnumerateRunes().Select(rune => rune.Value);
        mentioned = points.Where(point => point >= FirstRanked).Distinct().Order().ToArray();
        regex = new Regex(Ranked(pattern).Replace("$", @"\z").Replace(@"\b", WordBoundary));
    }

    public static bool Match(string pattern, string text)
    {
        Patterns compiled = Compiled.GetOrAdd(pattern, static source => new Patterns(source));
        return compiled.regex.IsMatch(compiled.Ranked(text));
    }

    private string Ranked(string text)
    {
        var units = new StringBuilder(text.Length);
        foreach (Rune rune in text.EnumerateRunes())
        {
            int found = Array.BinarySearch(mentioned, rune.Value);
            int rank = found >= 0 ? (2 * found) + 1 : 2 * ~found;
            units.Append(checked((char)(rune.Value < FirstRanked ? rune.Value : FirstRanked + rank)));
        }
        return units.ToString();
    }
}
