using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.Encodings.Web;
using System.Text.Json;
using System.Text.Json.Nodes;
using Draft;
using Draft.Json;
using Rpc = Lenient.Json.Rpc;

/// <summary>Uses the generated code as a programmer would.</summary>
internal static class Usage
{
    private sealed record Holder(ContentBlock Block, List<Role> Roles, RequestId? Id);

    public static void Run()
    {
        InitializersFillInWhatIsFixed();
        IdsCompareByValue();
        EncodingChecksTheSchema();
        JsonSerializerWorks();
        MalformedTextIsAnError();
        NestedUnionsAreTriedOnce();
        NumbersSurvive();
        StringsAreEscapedAsJsonSerializerDoes();
        NullAndAbsentStayApart();
        NullReadsAsAbsentUntilThePropertyIsSet();
        WhatIsUnknownSaysSo();
        ToolsAreFoundByName();
        EachLineGetsItsKindAndItsAnswer();
    }

    private static void InitializersFillInWhatIsFixed() =>
        SameJson(
            """{"content":[{"text":"hi","type":"text"}],"isError":false,"resultType":"complete"}""",
            new CallToolResult { Content = [new TextContent { Text = "hi" }], IsError = false }.ToJson());

    private static void IdsCompareByValue()
    {
        var names = new Dictionary<RequestId, string> { [new RequestId.OfInteger(7)] = "seven" };
        Equal("seven", names[Codecs.RequestId.Decode("7")]);
        Equal(false, names.ContainsKey(Codecs.RequestId.Decode("\"7\"")));
        Equal(50L, Awkward.Codecs.Percent.Decode("5.0e1").ToInt64());
    }

    private static void EncodingChecksTheSchema()
    {
        var empty = new CompleteResultCompletion { Values = [] };
        var clash = new Dictionary<string, JsonElement> { ["total"] = JsonSerializer.SerializeToElement(1) };
        Fails("/total: expected an integer", () => (empty with { Total = 0.5 }).ToJson());
        Fails("expected a finite number", () => empty with { Total = double.NaN });
        Fails("/total: declared", () => (empty with { Extra = clash }).ToJson());
        Fails("/content/0/text", () => new CallToolResult { Content = [new TextContent { Text = null! }] }.ToJson());
        Fails("/name: must satisfy minLength", () => Constraints.Codecs.Texts.Encode(new() { Name = "" }));
        Fails("at most 100", () => Awkward.Codecs.Percent.Encode(101));
        Fails("expected \"", () => Codecs.Role.Encode((Role)7));
    }

    private static void JsonSerializerWorks()
    {
        const string Text = """{"Block":{"text":"a","x":[{}],"type":"text"},"Roles":["user"],"Id":"b"}""";
        var stream = new MemoryStream(Encoding.UTF8.GetBytes(Text));
        var holder = JsonSerializer.Deserialize<Holder>(stream, new JsonSerializerOptions { DefaultBufferSize = 1 })!;
        Equal("a", ((TextContent)holder.Block).Text);
        SameJson(Text, JsonSerializer.Serialize(holder));
        Equal("\"b\"", JsonSerializer.Serialize(new RequestId.OfString("b")));
        Fails("/text: required", () => JsonSerializer.Deserialize<ContentBlock>("""{"type":"text"}"""));
    }

    private static void MalformedTextIsAnError()
    {
        foreach (string text in new[] { "", "[", "[] []", "[[],]", new string('[', 100_000) })
        {
            Fails("invalid JSON", () => Awkward.Codecs.Nested.Decode(text));
        }
        Fails("invalid JSON", () => Codecs.RequestId.Decode("\"\\ud800\""));
        Fails("invalid JSON", () => Codecs.RequestId.Decode([(byte)'"', 0xff, (byte)'"']));
        string nested = new string('[', 999) + new string(']', 999);
        Equal(nested, Awkward.Codecs.Tree.Encode(Awkward.Codecs.Tree.Decode(nested)));
    }

    /// <summary>Each level can be a branch or a map. Trying both at each would take 2^60 steps.</summary>
    private static void NestedUnionsAreTriedOnce()
    {
        static string Repeated(string text) => string.Concat(Enumerable.Repeat(text, 60));
        var (tree, open) = (Awkward.Codecs.Tree, Repeated("""{"kind":"branch","left":"""));
        Fails(Repeated("/left") + ": expected", () => tree.Decode(open + "1" + Repeated("}")));
        string maps = open + "\"a\"" + Repeated(""","next":"b"}""");
        Equal(maps, tree.Encode(tree.Decode(maps)));
    }

    private static void NumbersSurvive()
    {
        var numbers = Constraints.Codecs.Numbers;
        const string Text = """{"positive":0.10000000000000000001,"cents":50.0,"even":1e999999999}""";
        Equal(Text, numbers.Encode(numbers.Decode(Text)));
        Fails("multipleOf", () => numbers.Decode("""{"cents":1e-999999999}"""));
    }

    private static void StringsAreEscapedAsJsonSerializerDoes()
    {
        const string Alphabet = "aaaaaaaa 0\"\\/<+\n\0\u007f\u00e9\u2028\u6771\ud83d\ude00";
        var random = new Random(16);
        var relaxed = new JsonSerializerOptions { Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping };
        var texts = Enumerable.Range(0, 300).Select(length => new string(random.GetItems<char>(Alphabet, length)));
        foreach (string text in texts.Append(new string('\u6771', 5_000)).Append(new string('a', 5_000)))
        {
            RequestId id = new RequestId.OfString(text);
            Equal(JsonSerializer.Serialize(text), id.ToJson());
            Equal(JsonSerializer.Serialize(new[] { text, text }), JsonSerializer.Serialize(new[] { id, id }));
            Equal(JsonSerializer.Serialize(text, relaxed), JsonSerializer.Serialize(id, relaxed));
        }
    }

    private static void NullAndAbsentStayApart()
    {
        var (codec, texts) = (Constraints.Codecs.Texts, new Constraints.Texts { Name = "a" });
        SameJson("""{"name":"a"}""", codec.Encode(texts));
        SameJson("""{"name":"a","maybe":null}""", codec.Encode(texts with { Maybe = new(null) }));
        SameJson("""{"name":"a","maybe":"bc"}""", codec.Encode(texts with { Maybe = "bc" }));
    }

    private static void NullReadsAsAbsentUntilThePropertyIsSet()
    {
        static object Strict(Lenient.ListToolsResult value)
        {
            Lenient.Json.Strict.CheckStrict(value);
            return value;
        }

        var page = Lenient.Codecs.ListToolsResult.Decode("""{"tools":[],"nextCursor":null}""");
        Equal((null, "complete"), (page.NextCursor, page.ResultTypeOrDefault));
        Fails("/nextCursor", () => Strict(page));
        page = page with { NextCursor = "2" };
        Strict(page);
        SameJson(
            """{"jsonrpc":"2.0","id":"a","result":{"nextCursor":"2","tools":[]}}""",
            new Rpc.Response(new Lenient.RequestId.OfString("a"), page).ToJson());
    }

    private static void WhatIsUnknownSaysSo()
    {
        var message = Lenient.Codecs.PromptMessage.Decode("""{"role":"system","content":{"type":"video"}}""");
        Equal((false, "system"), (message.Role.IsKnown, message.Role.Value));
        Equal(new Lenient.UnknownContentBlock { Type = "video" }, message.Content);
        Equal(Lenient.Role.User, Lenient.Codecs.Role.Decode("\"user\""));
    }

    private static void ToolsAreFoundByName() =>
        Equal(
            new Tools.GetForecast2Arguments { Place = new() { City = "Oslo" }, Days = 3 },
            Tools.Json.Tools.All["get_forecast"].Arguments.DecodeObject("""{"place":{"city":"Oslo"},"days":3}"""u8));

    private static void EachLineGetsItsKindAndItsAnswer()
    {
        foreach (JsonNode row in File.ReadLines("messages.jsonl").Select(text => JsonNode.Parse(text)!))
        {
            string line = $"{row["line"]}";
            string kind;
            string? answer = null;
            try
            {
                var message = $"{row["from"]}" == "client" ? Rpc.DecodeClientMessage(line) : Rpc.DecodeServerMessage(line);
                kind = message switch { Rpc.Response => "Result", Rpc.ErrorResponse => "Error", _ => message.GetType().Name };
                Equal($"{JsonNode.Parse(line)!["result"]}", $"{JsonNode.Parse(message.ToJson())!["result"]}");
            }
            catch (Rpc.DecodeException e)
            {
                kind = e.Kind.ToString();
                JsonNode? sent = JsonNode.Parse(e.Response?.ToJson() ?? "null");
                answer = sent is null ? null : JsonSerializer.Serialize(new[] { sent["id"], sent["error"]!["code"] });
            }
            Equal((line, $"{row["kind"]}", row["answer"]?.ToJsonString()), (line, kind, answer));
        }
    }

    private static void SameJson(string expected, string actual) =>
        Equal(expected, JsonNode.DeepEquals(JsonNode.Parse(expected), JsonNode.Parse(actual)) ? expected : actual);

    private static void Equal<T>(T expected, T actual)
    {
        if (!Equals(expected, actual))
        {
            throw new InvalidOperationException($"expected {expected}, but got {actual}");
        }
    }

    private static void Fails(string reason, Func<object?> action)
    {
        object? outcome;
        try
        {
            outcome = action();
        }
        catch (JsonException e) when (e.Message.Contains(reason))
        {
            return;
        }
        throw new InvalidOperationException($"expected an error with {reason}, but got {outcome}");
    }
}
