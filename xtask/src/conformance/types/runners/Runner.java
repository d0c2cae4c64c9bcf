import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Answers the questions on standard input. */
final class Runner {
  public static void main(String[] arguments) throws Exception {
    ObjectMapper mapper = new ObjectMapper();
    var questions = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (OutputStream answers = new BufferedOutputStream(System.out)) {
      for (String line; (line = questions.readLine()) != null; ) {
        answers.write(mapper.writeValueAsBytes(answer(mapper.readTree(line))));
        answers.write('\n');
        answers.flush();
      }
    }
  }

  private static Map<String, Object> answer(JsonNode asked) throws Exception {
    String name = asked.get("schema").asText() + ".Types$" + asked.get("type").asText();
    Object codec = Class.forName(name).getField("CODEC").get(null);
    Object value;
    try {
      value = call(codec, "decode", String.class, asked.get("json").asText());
    } catch (InvocationTargetException e) {
      if (!e.getCause().getClass().getSimpleName().equals("ValidationException")) {
        throw e;
      }
      return Map.of("error", e.getCause().getMessage());
    }
    String variant = value == null ? "" : value.getClass().getSimpleName().replaceFirst("^Of", "");
    return Map.of("json", call(codec, "encode", Object.class, value), "variant", variant);
  }

  /** Each schema has a class Codec of its own. */
  private static Object call(Object codec, String method, Class<?> type, Object argument)
      throws ReflectiveOperationException {
    return codec.getClass().getMethod(method, type).invoke(codec, argument);
  }
}
