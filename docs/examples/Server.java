// A stdio server with one tool, for every revision of the protocol. Its types come from
//
//   mcplumb gen 2026-07-28 --since 2024-11-05 --lenient --lang java --package lenient --out lenient

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;
import lenient.Protocol;
import lenient.Rpc;
import lenient.Typed;
import lenient.Types.*;

final class Server {
  static final ServerCapabilities CAPABILITIES =
      new ServerCapabilities().withTools(new ServerCapabilitiesTools());

  static Typed handle(Typed request) {
    if (request instanceof InitializeRequest initialize) {
      String wanted = initialize.params().protocolVersion();
      String version = Protocol.VERSIONS.contains(wanted) ? wanted : "2025-11-25";
      return new InitializeResult(version, CAPABILITIES, new Implementation("echo", "1.0.0"));
    } else if (request instanceof DiscoverRequest) {
      return new DiscoverResult(0, CacheScope.PUBLIC, Protocol.VERSIONS, CAPABILITIES);
    } else if (request instanceof ListToolsRequest) {
      Tool tool = new Tool("echo", new ToolInputSchema().withType("object"));
      return new ListToolsResult(List.of(tool)).withTtlMs(0).withCacheScope(CacheScope.PUBLIC);
    } else if (request instanceof CallToolRequest call) {
      var text = Optional.ofNullable(call.params().arguments()).map(it -> it.get("text"));
      ContentBlock block = new TextContent(text.map(JsonNode::asText).orElse(""));
      return new CallToolResult().withContent(List.of(block));
    }
    return null;
  }

  static Rpc.Message answer(String line) {
    try {
      if (!(Rpc.decodeClientMessage(line) instanceof Rpc.Request request)) {
        return null;
      }
      Typed result = handle(request.request());
      return result != null
          ? new Rpc.Response(request.id(), result)
          : new Rpc.ErrorResponse(request.id(), Protocol.METHOD_NOT_FOUND, "Method not found");
    } catch (Rpc.DecodeException e) {
      return e.response().orElse(null);
    }
  }

  public static void main(String[] arguments) {
    var output = new PrintStream(System.out, true, UTF_8);
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .flatMap(line -> Optional.ofNullable(answer(line)).stream())
        .forEach(response -> output.println(response.toJson()));
  }
}
