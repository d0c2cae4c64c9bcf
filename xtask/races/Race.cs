using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json;
using System.Text.Json.Serialization;
using Mcp;
using Mcp.Json;

/// <summary>
/// Reads a conversation of revision 2025-11-25 from a file. Prints one JSON line for each kind of
/// work, with the nanoseconds of CPU time per message in each round: ours, and plain classes'.
/// </summary>
internal static class Race
{
    private const int WarmUpRounds = 60;
    private const int Rounds = 15;
    private const int ThreadCpuClock = 3;

    /// <summary>A program encodes a message that it has just made, so a batch has to fit the cache.</summary>
    private const int Batch = 200;

    private static readonly JsonSerializerOptions Options = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.CamelCase,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
    };

    /// <summary>For each kind of work, our jobs and those of the plain classes.</summary>
    private static readonly Dictionary<string, List<Job>[]> Work = [];

    /// <summary>Makes its input, which is not timed, and returns the work to do on it.</summary>
    private delegate Func<object?> Job();

    private static void Main(string[] arguments)
    {
        string[] lines = File.ReadAllLines(arguments[0]);
        foreach (var (request, response) in lines.Zip(lines.Skip(1)))
        {
            string result = Member(response, "result");
            switch (Member(request, "method"))
            {
                case "completion/complete":
                    Add<CompleteRequest, Request<CompleteParams>>("requests", request, Codecs.CompleteRequest);
                    Add<CompleteResult, Completed>("results", result, Codecs.CompleteResult);
                    break;
                case "resources/read":
                    Add<ReadResourceRequest, Request<ReadParams>>("requests", request, Codecs.ReadResourceRequest);
                    Add<ReadResourceResult, Read>("results", result, Codecs.ReadResourceResult);
                    break;
                case "tools/call":
                    Add<CallToolRequest, Request<CallParams>>("requests", request, Codecs.CallToolRequest);
                    Add<CallToolResult, Called>("results", result, Codecs.CallToolResult);
                    break;
                case "tools/list":
                    Add<ListToolsRequest, Request<ListParams>>("requests", request, Codecs.ListToolsRequest);
                    Add<ListToolsResult, Listed>("results", result, Codecs.ListToolsResult);
                    break;
            }
        }
        // The JIT compiles on another thread, and needs seconds to reach its last tier.
        for (int round = 0; round < WarmUpRounds; round++)
        {
            foreach (var jobs in Work.Values.SelectMany(sides => sides))
            {
                Time(jobs);
            }
        }
        foreach (var (work, sides) in Work)
        {
            var timed = Enumerable.Range(0, Rounds).Select(_ => (Time(sides[0]), Time(sides[1]))).ToList();
            var times = new[] { timed.Select(it => it.Item1), timed.Select(it => it.Item2) };
            Console.WriteLine(JsonSerializer.Serialize(new object[] { work, times }));
        }
    }

    private static string Member(string line, string key) =>
        $"{JsonSerializer.Deserialize<Dictionary<string, JsonElement>>(line)!.GetValueOrDefault(key)}";

    private static void Add<TOurs, TPlain>(string what, string text, Codec<TOurs> codec)
    {
        byte[] json = Encoding.UTF8.GetBytes(text);
        Func<object?> ours = () => codec.Decode(json);
        Func<object?> plain = () => JsonSerializer.Deserialize<TPlain>(json, Options);
        Add($"decode {what}", () => ours, () => plain);
        Add(
            $"encode {what}",
            () => Encoder((TOurs)ours()!, codec.EncodeUtf8),
            () => Encoder((TPlain)plain()!, it => JsonSerializer.SerializeToUtf8Bytes(it, Options)));
    }

    private static Func<object?> Encoder<T>(T value, Func<T, object> encode) => () => encode(value);

    private static void Add(string work, Job ours, Job plain)
    {
        Work.TryAdd(work, [[], []]);
        Work[work][0].Add(ours);
        Work[work][1].Add(plain);
    }

    private static double Time(List<Job> jobs)
    {
        long total = 0;
        foreach (Job[] chunk in jobs.Chunk(Batch))
        {
            Func<object?>[] batch = Array.ConvertAll(chunk, job => job());
            long start = CpuNanoseconds();
            Array.ForEach(batch, work => GC.KeepAlive(work()));
            total += CpuNanoseconds() - start;
        }
        return (double)total / jobs.Count;
    }

    /// <summary>.NET's own CPU clocks tick only every 10 ms on Linux.</summary>
    private static long CpuNanoseconds()
    {
        long[] time = new long[2];
        Marshal.ThrowExceptionForHR(clock_gettime(ThreadCpuClock, time));
        return (time[0] * 1_000_000_000) + time[1];
    }

    [DllImport("libc")]
    private static extern int clock_gettime(int clock, [Out] long[] time);

    // These classes have only the properties that the traffic uses, and check nothing.

    private sealed class Request<T>
    {
        public string? Jsonrpc { get; set; }
        public long Id { get; set; }
        public string? Method { get; set; }
        public T? Params { get; set; }
    }

    private sealed class CompleteParams
    {
        public Part? Ref { get; set; }
        public Part? Argument { get; set; }
    }

    private sealed class Part
    {
        public string? Type { get; set; }
        public string? Name { get; set; }
        public string? Value { get; set; }
    }

    private sealed class ReadParams
    {
        public string? Uri { get; set; }
    }

    private sealed class CallParams
    {
        public string? Name { get; set; }
        public Dictionary<string, JsonElement>? Arguments { get; set; }
    }

    private sealed class ListParams
    {
        public string? Cursor { get; set; }
    }

    private sealed class Completed
    {
        public Completion? Completion { get; set; }
    }

    private sealed class Completion
    {
        public List<string>? Values { get; set; }
        public long? Total { get; set; }
        public bool? HasMore { get; set; }
    }

    private sealed class Read
    {
        public List<Block>? Contents { get; set; }
    }

    private sealed class Called
    {
        public List<Block>? Content { get; set; }
        public bool? IsError { get; set; }
    }

    private sealed class Block
    {
        public string? Type { get; set; }
        public string? Uri { get; set; }
        public string? MimeType { get; set; }
        public string? Text { get; set; }
        public string? Data { get; set; }
    }

    private sealed class Listed
    {
        public List<ListedTool>? Tools { get; set; }
    }

    private sealed class ListedTool
    {
        public string? Name { get; set; }
        public string? Description { get; set; }
        public JsonElement InputSchema { get; set; }
    }
}
