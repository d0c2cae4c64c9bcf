using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Text.Json;
using System.Text.RegularExpressions;

/// <summary>Answers the questions on standard input, or runs the program that it is asked to.</summary>
internal static class Runner
{
    private static readonly Dictionary<string, Type> Codecs = new()
    {
        // The subjects.
    };

    private static void Main(string[] arguments) =>
        (arguments switch { ["usage"] => Usage.Run, ["server"] => Server.Main, _ => (Action)Run })();

    private static void Run()
    {
        using var questions = new StreamReader(Console.OpenStandardInput());
        while (questions.ReadLine() is { } line)
        {
            var asked = JsonSerializer.Deserialize<Dictionary<string, JsonElement>>(line)!;
            object codec = Codecs[$"{asked["schema"]}"].GetProperty($"{asked["type"]}")!.GetValue(null)!;
            Console.WriteLine(JsonSerializer.Serialize(Answer(codec, $"{asked["json"]}")));
        }
    }

    private static Dictionary<string, object?> Answer(object codec, string json)
    {
        // Each schema has a class Codec of its own.
        object? Call(MethodInfo? method, object? argument) =>
            method!.Invoke(codec, BindingFlags.DoNotWrapExceptions, null, [argument], null);

        object? value;
        try
        {
            value = Call(codec.GetType().GetMethod("Decode", [typeof(string)]), json);
        }
        catch (JsonException e) when (e.GetType().Name == "ValidationException")
        {
            return new() { ["error"] = e.Message };
        }
        return new()
        {
            ["json"] = Call(codec.GetType().GetMethod("Encode"), value),
            ["variant"] = Regex.Replace(value?.GetType().Name ?? "", "^Of", ""),
        };
    }
}
