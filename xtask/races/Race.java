import com.fasterxml.jackson.databind.ObjectMapper;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.spec.McpSchema;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import mcp.Codec;
import mcp.Methods;
import mcp.Rpc;
import mcp.Typed;

/**
 * Reads a conversation of revision 2025-11-25 from a file. Prints one JSON line for each kind of
 * work, with the nanoseconds of CPU time per message in each round: ours, and the official SDK's.
 */
final class Race {
  private static final int WARM_UP_ROUNDS = 25;
  private static final int ROUNDS = 15;

  /** A program encodes a message that it has just made, so a batch has to fit the cache. */
  private static final int BATCH = 200;

  private static final ObjectMapper JACKSON = new ObjectMapper();
  private static final McpJsonMapper SDK = new JacksonMcpJsonMapper(JACKSON);

  /** The SDK's types for each method's params and result. */
  private static final Map<String, List<Class<?>>> SDK_TYPES =
      Map.of(
          "completion/complete",
          List.of(McpSchema.CompleteRequest.class, McpSchema.CompleteResult.class),
          "resources/read",
          List.of(McpSchema.ReadResourceRequest.class, McpSchema.ReadResourceResult.class),
          "tools/call",
          List.of(McpSchema.CallToolRequest.class, McpSchema.CallToolResult.class),
          "tools/list",
          List.of(McpSchema.PaginatedRequest.class, McpSchema.ListToolsResult.class));

  /** For each kind of work, our jobs and the SDK's. */
  private static final Map<String, List<List<Job>>> WORK = new LinkedHashMap<>();

  static Object sink;

  /** Makes its input, which is not timed, and returns the work to do on it. */
  private interface Job {
    Callable<?> prepare() throws Exception;
  }

  public static void main(String[] arguments) throws Exception {
    List<String> lines = Files.readAllLines(Path.of(arguments[0]));
    for (int at = 0; at + 1 < lines.size(); at++) {
      String method = JACKSON.readTree(lines.get(at)).path("method").asText();
      if (SDK_TYPES.containsKey(method)) {
        addRequest(lines.get(at), SDK_TYPES.get(method).get(0));
        addResponse(lines.get(at + 1), Methods.ALL.get(method).result(), SDK_TYPES.get(method).get(1));
      }
    }
    // The JIT compiles on other threads, and needs seconds to reach its last tier.
    for (int round = 0; round < WARM_UP_ROUNDS; round++) {
      for (var jobs : WORK.values()) {
        time(jobs.get(0));
        time(jobs.get(1));
      }
    }
    for (var work : WORK.entrySet()) {
      double[][] times = new double[2][ROUNDS];
      for (int round = 0; round < ROUNDS; round++) {
        for (int side = 0; side < 2; side++) {
          times[side][round] = time(work.getValue().get(side));
        }
      }
      System.out.println(JACKSON.writeValueAsString(List.of(work.getKey(), times)));
    }
  }

  /** The SDK reads a line as a map, and converts that to the envelope and then to the params. */
  private static void addRequest(String line, Class<?> type) throws Exception {
    Callable<McpSchema.JSONRPCRequest> theirs =
        () -> {
          var it = (McpSchema.JSONRPCRequest) McpSchema.deserializeJsonRpcMessage(SDK, line);
          Object params = SDK.convertValue(it.params(), type);
          return new McpSchema.JSONRPCRequest(it.jsonrpc(), it.method(), it.id(), params);
        };
    Callable<Rpc.Message> ours = () -> Rpc.decodeClientMessage(line);
    add("decode requests", () -> ours, () -> theirs);
    add("encode requests", () -> ours.call()::toJson, () -> encoding(theirs.call()));
  }

  private static void addResponse(String line, Codec<?> codec, Class<?> type) throws Exception {
    Callable<Rpc.Response> ours =
        () -> {
          var it = (Rpc.Response) Rpc.decodeServerMessage(line);
          return new Rpc.Response(it.id(), (Typed) it.resultAs(codec));
        };
    Callable<McpSchema.JSONRPCResponse> theirs =
        () -> {
          var it = (McpSchema.JSONRPCResponse) McpSchema.deserializeJsonRpcMessage(SDK, line);
          Object result = SDK.convertValue(it.result(), type);
          return new McpSchema.JSONRPCResponse(it.jsonrpc(), it.id(), result, null);
        };
    add("decode responses", () -> ours, () -> theirs);
    add("encode responses", () -> ours.call()::toJson, () -> encoding(theirs.call()));
    String result = JACKSON.readTree(line).get("result").toString();
    add("decode bare results", () -> () -> codec.decode(result), () -> () -> SDK.readValue(result, type));
  }

  private static Callable<?> encoding(Object message) {
    return () -> SDK.writeValueAsString(message);
  }

  private static void add(String work, Job ours, Job theirs) {
    var jobs = WORK.computeIfAbsent(work, name -> List.of(new ArrayList<>(), new ArrayList<>()));
    jobs.get(0).add(ours);
    jobs.get(1).add(theirs);
  }

  private static double time(List<Job> jobs) throws Exception {
    long total = 0;
    for (int first = 0; first < jobs.size(); first += BATCH) {
      List<Callable<?>> batch = new ArrayList<>();
      for (Job job : jobs.subList(first, Math.min(first + BATCH, jobs.size()))) {
        batch.add(job.prepare());
      }
      long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      for (Callable<?> work : batch) {
        sink = work.call();
      }
      total += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start;
    }
    return (double) total / jobs.size();
  }
}
