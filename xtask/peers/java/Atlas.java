import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.SyncCompletionSpecification;
import io.modelcontextprotocol.server.McpServerFeatures.SyncPromptSpecification;
import io.modelcontextprotocol.server.transport.HttpServletStreamableServerTransportProvider;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.CompleteResult;
import io.modelcontextprotocol.spec.McpSchema.GetPromptResult;
import io.modelcontextprotocol.spec.McpSchema.Prompt;
import io.modelcontextprotocol.spec.McpSchema.PromptArgument;
import io.modelcontextprotocol.spec.McpSchema.PromptMessage;
import io.modelcontextprotocol.spec.McpSchema.PromptReference;
import io.modelcontextprotocol.spec.McpSchema.Role;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/** A sound server on the official Java SDK. Usage: java Atlas stdio|http */
public final class Atlas {
  private Atlas() {}

  public static void main(String[] args) throws LifecycleException {
    if (args[0].equals("stdio")) {
      serve(McpServer.sync(new StdioServerTransportProvider(McpJsonDefaults.getMapper())));
      return;
    }
    var transport = HttpServletStreamableServerTransportProvider.builder().build();
    serve(McpServer.sync(transport));
    var tomcat = new Tomcat();
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    var context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "mcp", transport).setAsyncSupported(true);
    context.addServletMappingDecoded("/*", "mcp");
    tomcat.start();
    System.out.println("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/mcp");
    tomcat.getServer().await();
  }

  private static void serve(McpServer.SyncSpecification<?> server) {
    var integer = Map.of("type", "integer");
    Map<String, Object> terms =
        Map.of("type", "object", "properties", Map.of("left", integer, "right", integer));
    var arguments = Stream.of("country", "city").map(name -> PromptArgument.builder(name).build());
    var visit = Prompt.builder("visit").description("Plans a visit.").arguments(arguments.toList());
    var message = new PromptMessage(Role.USER, TextContent.builder("Plan a visit.").build());
    server
        .serverInfo("atlas", "1.0.0")
        .capabilities(ServerCapabilities.builder().tools(false).prompts(false).completions().build())
        .toolCall(
            Tool.builder("add", terms).description("Adds two numbers.").build(),
            (exchange, call) -> {
              int sum = (int) call.arguments().get("left") + (int) call.arguments().get("right");
              return CallToolResult.builder().addTextContent(String.valueOf(sum)).build();
            })
        .prompts(
            new SyncPromptSpecification(
                visit.build(),
                (exchange, request) -> GetPromptResult.builder(List.of(message)).build()))
        .completions(
            new SyncCompletionSpecification(
                new PromptReference("visit"),
                (exchange, request) -> {
                  var names = Stream.of("norway", "portugal");
                  var found = names.filter(name -> name.startsWith(request.argument().value()));
                  return new CompleteResult(new CompleteResult.CompleteCompletion(found.toList()));
                }))
        .build();
  }
}
