package mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Interprets the constraints that no Java type expresses. Each is a small JSON Schema. */
final class Checks {
  private static final Map<String, JsonNode> SCHEMAS = new ConcurrentHashMap<>();
  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();

  /** Java's own word boundary also counts letters outside ASCII. */
  private static final String WORD_BOUNDARY = "(?:(?<=\\w)(?!\\w)|(?<!\\w)(?=\\w))";

  private Checks() {}

  static <T> T read(JsonInput in, String schema, JsonInput.Reader<T> reader) {
    int start = in.mark();
    try {
      T value = reader.read(in);
      in.rewind(start);
      verify(in.any(), schema);
      return value;
    } finally {
      in.release();
    }
  }

  static <T> void write(JsonOutput out, T value, String schema, JsonOutput.Writer<T> writer) {
    int start = out.position();
    writer.write(out, value);
    verify(JsonInput.parseTree(out.since(start)), schema);
  }

  static void verify(JsonNode value, String schema) {
    Violation found;
    try {
      found = violation(value, parsed(schema));
    } catch (StackOverflowError e) {
      // java.util.regex recurses for each repetition of a group.
      throw new ValidationException("too large to check on this thread's stack");
    }
    if (found != null) {
      throw found.toException();
    }
  }

  /** A failed keyword, or one inside the value at a step. Unlike an exception, it is cheap. */
  private record Violation(String keyword, JsonNode wanted, Object step, Violation inner) {
    Violation under(Object step) {
      return new Violation(null, null, step, this);
    }

    ValidationException toException() {
      if (inner != null) {
        return inner.toException().under(step);
      }
      if (keyword == null) {
        return new ValidationException("not allowed here");
      }
      String detail = keyword + ": " + wanted;
      return ValidationException.poorMatch(
          "must satisfy " + (detail.length() <= 80 ? detail : keyword));
    }
  }

  private static JsonNode parsed(String schema) {
    return SCHEMAS.computeIfAbsent(schema, JsonInput::parseTree);
  }

  private static boolean matches(String pattern, String text) {
    return PATTERNS.computeIfAbsent(pattern, Checks::compile).matcher(text).find();
  }

  private static Pattern compile(String pattern) {
    return Pattern.compile(pattern.replace("$", "\\z").replace("\\b", WORD_BOUNDARY));
  }

  private static boolean passes(JsonNode value, JsonNode schema) {
    return violation(value, schema) == null;
  }

  private static Violation violation(JsonNode value, JsonNode schema) {
    if (!schema.isObject()) {
      return schema.asBoolean(true) ? null : new Violation(null, null, null, null);
    }
    for (Map.Entry<String, JsonNode> keyword : schema.properties()) {
      if (!holds(value, keyword.getKey(), keyword.getValue(), schema)) {
        return new Violation(keyword.getKey(), keyword.getValue(), null, null);
      }
    }
    List<JsonNode> others = new ArrayList<>();
    schema.path("allOf").forEach(others::add);
    if (schema.has("$ref")) {
      others.add(parsed(Definitions.schema(schema.get("$ref").textValue())));
    }
    if (schema.has("if")) {
      others.add(schema.path(passes(value, schema.get("if")) ? "then" : "else"));
    }
    Violation found = firstViolation(value, others);
    return found != null ? found : violationInside(value, schema);
  }

  private static Violation firstViolation(JsonNode value, List<JsonNode> schemas) {
    for (JsonNode schema : schemas) {
      Violation found = violation(value, schema);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private static Violation violationInside(JsonNode value, JsonNode schema) {
    JsonNode prefix = schema.path("prefixItems");
    for (int index = 0; value.isArray() && index < value.size(); index++) {
      JsonNode wanted = prefix.has(index) ? prefix.get(index) : schema.path("items");
      Violation found = violation(value.get(index), wanted);
      if (found != null) {
        return found.under(index);
      }
    }
    for (Map.Entry<String, JsonNode> entry : value.properties()) {
      List<JsonNode> wanted = new ArrayList<>();
      if (schema.path("properties").has(entry.getKey())) {
        wanted.add(schema.get("properties").get(entry.getKey()));
      }
      for (Map.Entry<String, JsonNode> pattern : schema.path("patternProperties").properties()) {
        if (matches(pattern.getKey(), entry.getKey())) {
          wanted.add(pattern.getValue());
        }
      }
      if (wanted.isEmpty()) {
        wanted.add(schema.path("additionalProperties"));
      }
      Violation found = firstViolation(entry.getValue(), wanted);
      if (found != null) {
        return found.under(entry.getKey());
      }
    }
    return null;
  }

  private static boolean holds(JsonNode value, String keyword, JsonNode wanted, JsonNode schema) {
    return switch (keyword) {
      case "anyOf" -> countPassed(value, wanted, 1) == 1;
      case "oneOf" -> countPassed(value, wanted, 2) == 1;
      case "not" -> !passes(value, wanted);
      case "enum" -> stream(wanted).map(Checks::canonical).anyMatch(canonical(value)::equals);
      case "type" ->
          wanted.textValue().equals("integer")
              ? value.isNumber() && Values.isWhole(value.numberValue())
              : wanted.textValue().equals(value.getNodeType().name().toLowerCase(Locale.ROOT));
      default ->
          switch (value.getNodeType()) {
            case NUMBER -> holdsForNumber(value.decimalValue(), keyword, wanted.decimalValue());
            case STRING -> holdsForString(value.textValue(), keyword, wanted);
            case ARRAY -> holdsForArray(value, keyword, wanted, schema);
            case OBJECT -> holdsForObject(value, keyword, wanted);
            default -> true;
          };
    };
  }

  private static int countPassed(JsonNode value, JsonNode schemas, int enough) {
    int count = 0;
    for (int index = 0; index < schemas.size() && count < enough; index++) {
      count += passes(value, schemas.get(index)) ? 1 : 0;
    }
    return count;
  }

  private static boolean holdsForNumber(BigDecimal value, String keyword, BigDecimal wanted) {
    return switch (keyword) {
      case "minimum" -> value.compareTo(wanted) >= 0;
      case "maximum" -> value.compareTo(wanted) <= 0;
      case "exclusiveMinimum" -> value.compareTo(wanted) > 0;
      case "exclusiveMaximum" -> value.compareTo(wanted) < 0;
      case "multipleOf" -> value.signum() == 0 || isMultiple(value, wanted);
      default -> true;
    };
  }

  /** Never expands the exponent, which for 1e999999999 would take minutes. */
  private static boolean isMultiple(BigDecimal value, BigDecimal step) {
    BigInteger digits = value.unscaledValue();
    BigInteger divisor = step.unscaledValue();
    long shift = (long) step.scale() - value.scale();
    if (shift < 0) {
      return -shift < value.precision()
          && digits.mod(divisor.multiply(BigInteger.TEN.pow((int) -shift))).signum() == 0;
    }
    BigInteger power = BigInteger.TEN.modPow(BigInteger.valueOf(shift), divisor);
    return digits.multiply(power).mod(divisor).signum() == 0;
  }

  private static boolean holdsForString(String value, String keyword, JsonNode wanted) {
    return switch (keyword) {
      case "minLength" -> value.codePointCount(0, value.length()) >= wanted.doubleValue();
      case "maxLength" -> value.codePointCount(0, value.length()) <= wanted.doubleValue();
      case "pattern" -> matches(wanted.textValue(), value);
      default -> true;
    };
  }

  private static boolean holdsForArray(
      JsonNode value, String keyword, JsonNode wanted, JsonNode schema) {
    return switch (keyword) {
      case "minItems" -> value.size() >= wanted.doubleValue();
      case "maxItems" -> value.size() <= wanted.doubleValue();
      case "uniqueItems" -> stream(value).map(Checks::canonical).distinct().count() == value.size();
      case "contains" -> {
        long count = stream(value).filter(item -> passes(item, wanted)).count();
        yield count >= schema.path("minContains").asDouble(1)
            && count <= schema.path("maxContains").asDouble(Values.UNBOUNDED);
      }
      default -> true;
    };
  }

  private static boolean holdsForObject(JsonNode value, String keyword, JsonNode wanted) {
    return switch (keyword) {
      case "minProperties" -> value.size() >= wanted.doubleValue();
      case "maxProperties" -> value.size() <= wanted.doubleValue();
      case "required" -> stream(wanted).allMatch(key -> value.has(key.textValue()));
      case "propertyNames" ->
          value.properties().stream().allMatch(it -> passes(new TextNode(it.getKey()), wanted));
      default -> true;
    };
  }

  private static Stream<JsonNode> stream(JsonNode array) {
    return StreamSupport.stream(array.spliterator(), false);
  }

  /** Returns text that is the same for equal values, such as 1 and 1.0. */
  private static String canonical(JsonNode value) {
    return switch (value.getNodeType()) {
      case NUMBER -> value.decimalValue().stripTrailingZeros().toString();
      case STRING -> canonical(value.textValue());
      case ARRAY -> stream(value).map(Checks::canonical).collect(Collectors.joining(",", "[", "]"));
      case OBJECT ->
          value.properties().stream()
              .map(entry -> canonical(entry.getKey()) + canonical(entry.getValue()))
              .sorted()
              .collect(Collectors.joining(",", "{", "}"));
      default -> value.asText();
    };
  }

  private static String canonical(String text) {
    return "\"" + text.length() + ":" + text;
  }
}
