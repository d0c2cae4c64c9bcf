import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.IntNode;
import draft.Types.CallToolResult;
import draft.Types.CompleteResultCompletion;
import draft.Types.ContentBlock;
import draft.Types.RequestId;
import draft.Types.Role;
import draft.Types.TextContent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import lenient.Rpc;

/** Uses the generated code as a programmer would. */
final class Usage {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  record Holder(ContentBlock block, List<Role> roles, RequestId id) {}

  public static void main(String[] arguments) throws Exception {
    constructorsFillInWhatIsFixed();
    idsCompareByValue();
    encodingChecksTheSchema();
    anyObjectMapperWorks();
    malformedTextIsAnError();
    nestedUnionsAreTriedOnce();
    numbersAndStringsSurvive();
    stringsOfAnyLengthSurvive();
    aResultCanBeReadMoreThanOnce();
    nullAndAbsentStayApart();
    nullReadsAsAbsentUntilTheFieldIsSet();
    whatIsUnknownSaysSo();
    toolsAreFoundByName();
    eachLineGetsItsKindAndItsAnswer();
  }

  static void constructorsFillInWhatIsFixed() {
    equal(
        json("{'content':[{'text':'hi','type':'text'}],'isError':false,'resultType':'complete'}"),
        json(new CallToolResult(List.of(new TextContent("hi"))).withIsError(false).toJson()));
  }

  static void idsCompareByValue() {
    equal("seven", Map.of(new RequestId.OfInteger(7), "seven").get(RequestId.CODEC.decode("7")));
    equal(false, new RequestId.OfString("7").equals(RequestId.CODEC.decode("7")));
  }

  static void encodingChecksTheSchema() {
    var empty = new CompleteResultCompletion(List.of());
    fails("/total: expected an integer", () -> empty.withTotal(0.5).toJson());
    fails("expected a finite number", () -> empty.withTotal(Double.NaN));
    fails("/total: declared", () -> empty.withExtra(Map.of("total", new IntNode(1))).toJson());
    fails("/content/0/text", () -> new CallToolResult(List.of(new TextContent(null))).toJson());
    fails("/name: must satisfy minLength", () -> new constraints.Types.Texts("").toJson());
    fails("at most 100", () -> awkward.Types.Percent.CODEC.encode(101));
  }

  static void anyObjectMapperWorks() throws Exception {
    Holder holder = new Holder(new TextContent("a"), List.of(Role.USER), new RequestId.OfString("b"));
    JsonNode tree = json("{'block':{'text':'a','type':'text'},'roles':['user'],'id':'b'}");
    equal(tree, json(MAPPER.writeValueAsString(holder)));
    equal(tree, MAPPER.valueToTree(holder));
    equal(holder, MAPPER.readValue(tree.toString(), Holder.class));
    equal(holder, MAPPER.treeToValue(tree, Holder.class));
    fails("/text: required", () -> MAPPER.readValue("{\"type\":\"text\"}", ContentBlock.class));
  }

  static void malformedTextIsAnError() {
    String deep = "[".repeat(100_000);
    for (String text : List.of("", "[", "[] []", "[[],]", deep)) {
      fails("invalid JSON", () -> awkward.Types.Nested.CODEC.decode(text));
    }
    fails("invalid JSON", () -> awkward.Types.Anything.CODEC.decode("1e99999999999"));
    String nested = "[".repeat(999) + "]".repeat(999);
    equal(nested, awkward.Types.Tree.CODEC.decode(nested).toJson());
  }

  /** Each level can be a branch or a map. Trying both at each would take 2^60 steps. */
  static void nestedUnionsAreTriedOnce() {
    var tree = awkward.Types.Tree.CODEC;
    String open = "{\"kind\":\"branch\",\"left\":".repeat(60);
    fails("/left".repeat(60) + ": expected", () -> tree.decode(open + "1" + "}".repeat(60)));
    String maps = open + "\"a\"" + ",\"next\":\"b\"}".repeat(60);
    equal(maps, tree.decode(maps).toJson());
  }

  static void numbersAndStringsSurvive() {
    var any = awkward.Types.Anything.CODEC;
    String text = "[50.0,123456789012345678901234567890,0.10000000000000000001,\"\\ud800\\n\\u0001\"]";
    equal(text, any.encode(any.decode(text)));
    var numbers = constraints.Types.Numbers.CODEC;
    equal("{\"even\":1E+999999999}", numbers.decode("{\"even\":1e999999999}").toJson());
    fails("multipleOf", () -> numbers.decode("{\"cents\":1e-999999999}"));
  }

  static void stringsOfAnyLengthSurvive() throws Exception {
    String special = "\"\\\n\0\u6771\ud83d\ude00";
    Random random = new Random(16);
    for (int length = 0; length < 100; length++) {
      StringBuilder text = new StringBuilder("a".repeat(length));
      for (int count = 0; count < 4; count++) {
        String encoded = new RequestId.OfString(text.toString()).toJson();
        equal(text.toString(), MAPPER.readValue(encoded, String.class));
        text.insert(random.nextInt(text.length() + 1), special.charAt(random.nextInt(special.length())));
      }
    }
  }

  static void aResultCanBeReadMoreThanOnce() throws Exception {
    String result = "{'contents':[{'uri':'a:b','blob':'','x':[1,2.5,null,{'y':true}]}]}";
    String line = json("{'result':" + result + ",'id':1,'jsonrpc':'2.0'}").toString();
    var response = (Rpc.Response) Rpc.decodeServerMessage(line);
    fails("/tools: required", () -> response.resultAs(lenient.Types.ListToolsResult.CODEC));
    equal(json(result), json(response.resultAs(lenient.Types.ReadResourceResult.CODEC).toJson()));
    equal(json(line), json(response.toJson()));
  }

  static void nullAndAbsentStayApart() {
    var texts = new constraints.Types.Texts("a");
    equal(json("{'name':'a'}"), json(texts.toJson()));
    equal(json("{'name':'a','maybe':null}"), json(texts.withMaybe(Optional.empty()).toJson()));
  }

  static void nullReadsAsAbsentUntilTheFieldIsSet() {
    var page = lenient.Types.ListToolsResult.CODEC.decode("{\"tools\":[],\"nextCursor\":null}");
    equal(null, page.nextCursor());
    equal("complete", page.resultTypeOrDefault());
    fails("/nextCursor", () -> strict(page));
    var next = strict(page.withNextCursor("2"));
    equal(
        json("{'jsonrpc':'2.0','id':'a','result':{'nextCursor':'2','tools':[]}}"),
        json(new Rpc.Response(new lenient.Types.RequestId.OfString("a"), next).toJson()));
  }

  static <T extends lenient.Typed> T strict(T value) {
    lenient.Strict.check(value);
    return value;
  }

  static void whatIsUnknownSaysSo() {
    var codec = lenient.Types.PromptMessage.CODEC;
    var message = codec.decode(json("{'role':'system','content':{'type':'video'}}"));
    equal(new lenient.Types.Role.Unknown("system"), message.role());
    equal(new lenient.Types.UnknownContentBlock("video"), message.content());
    equal(lenient.Types.Role.USER, lenient.Types.Role.CODEC.decode("\"user\""));
  }

  static void toolsAreFoundByName() {
    var place = new tools.Types.Place("Oslo");
    equal(
        new tools.Types.GetForecast2Arguments(place).withDays(3),
        tools.Tools.ALL.get("get_forecast").arguments().decode(json("{'place':{'city':'Oslo'},'days':3}")));
  }

  static void eachLineGetsItsKindAndItsAnswer() throws Exception {
    for (String text : Files.readAllLines(Path.of("messages.jsonl"))) {
      JsonNode row = MAPPER.readTree(text);
      String line = row.get("line").asText();
      String kind;
      Object answer = null;
      try {
        Rpc.Message message =
            row.get("from").asText().equals("client")
                ? Rpc.decodeClientMessage(line)
                : Rpc.decodeServerMessage(line);
        kind = message.getClass().getSimpleName().replaceFirst("^Response", "Result");
        kind = kind.replace("Response", "");
        equal(json(line).get("result"), json(message.toJson()).get("result"));
      } catch (Rpc.DecodeException e) {
        kind = e.kind().name().replace("_", "");
        answer =
            e.response()
                .map(response -> json(response.toJson()))
                .map(sent -> Arrays.asList(sent.get("id"), sent.at("/error/code")))
                .orElse(null);
      }
      equal(line + row.get("kind").asText().toLowerCase(), line + kind.toLowerCase());
      equal(line + row.get("answer"), line + MAPPER.writeValueAsString(answer));
    }
  }

  static JsonNode json(String text) {
    try {
      return MAPPER.reader().with(JsonReadFeature.ALLOW_SINGLE_QUOTES).readTree(text);
    } catch (IOException e) {
      throw new AssertionError(text, e);
    }
  }

  static void equal(Object expected, Object actual) {
    if (!Objects.equals(expected, actual)) {
      throw new AssertionError("expected " + expected + ", but got " + actual);
    }
  }

  static void fails(String reason, Callable<?> action) {
    Object outcome;
    try {
      outcome = action.call();
    } catch (IllegalArgumentException | JsonMappingException e) {
      if (e.getMessage().contains(reason)) {
        return;
      }
      outcome = e;
    } catch (Exception e) {
      outcome = e;
    }
    throw new AssertionError("expected an error with " + reason + ", but got " + outcome);
  }
}
