package mcp;

import static mcp.ValidationException.expected;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Jackson's stream of tokens, with a way back. A reader starts on the first token of its value and
 * stops on the last. Tokens are buffered only while a union or a constraint looks ahead.
 */
final class JsonInput {
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  interface Reader<T> {
    T read(JsonInput in);
  }

  interface Source {
    JsonParser open() throws IOException;
  }

  /** A member of a union, which is tried if the value has all of the keys. */
  record Attempt<T>(Reader<T> reader, String... keys) {}

  /** A value whose tokens are all on a tape. */
  record Recording(Object[] tape, int start) {}

  /** A union, by its first member's reader, at a place among the buffered tokens. */
  private record Visit(Object union, int start) {}

  /** A union's value and the place of its last token, or its error. */
  private record Outcome(Object value, int end, ValidationException error) {}

  private final JsonParser parser;

  /** The current token: a String for a key or a string, a Number, or any other JsonToken. */
  private Object current;

  /** The buffered tokens, in the same form. */
  private Object[] tape = {};

  private int position;
  private int length;
  private int marks;

  /** Null until an attempt fails. Without it, nested unions would take exponential time. */
  private Map<Visit, Outcome> outcomes;

  /** Starts on the parser's current token. */
  JsonInput(JsonParser parser) throws IOException {
    this.parser = parser;
    // Some of Jackson's features start on a key, which must not pass for a string.
    JsonToken first = parser.currentToken();
    current = first == JsonToken.FIELD_NAME ? first : load(first);
  }

  /** Starts on the first token of a recorded value. */
  JsonInput(Recording recording) {
    parser = null;
    tape = recording.tape;
    position = recording.start;
    length = tape.length;
    // This mark is never released, so that nothing overwrites the tokens.
    marks = 1;
    next();
  }

  /** Reads the only value of a source. Malformed JSON is an {@link UncheckedIOException}. */
  static <T> T readWhole(Source source, Reader<T> reader) {
    try (JsonParser parser = source.open()) {
      if (parser.nextToken() == null) {
        throw new JsonParseException(parser, "expected a value");
      }
      T value = reader.read(new JsonInput(parser));
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "unexpected text after the value");
      }
      return value;
    } catch (IOException e) {
      throw malformed(e);
    }
  }

  static JsonNode parseTree(String json) {
    return readWhole(() -> FACTORY.createParser(json), JsonInput::any);
  }

  private static UncheckedIOException malformed(IOException cause) {
    return new UncheckedIOException(
        cause instanceof JsonProcessingException e ? e.getOriginalMessage() : cause.getMessage(),
        cause);
  }

  private Object next() {
    return current = position < length ? tape[position++] : advance();
  }

  private Object advance() {
    try {
      Object token = load(parser.nextToken());
      if (marks > 0) {
        buffer(token);
      }
      return token;
    } catch (IOException e) {
      throw malformed(e);
    }
  }

  private Object load(JsonToken token) throws IOException {
    if (token == JsonToken.FIELD_NAME) {
      return parser.currentName();
    } else if (token == JsonToken.VALUE_STRING) {
      return parser.getText();
    } else if (token == JsonToken.VALUE_NUMBER_INT) {
      return Values.normalized(parser.getNumberValue());
    } else if (token == JsonToken.VALUE_NUMBER_FLOAT) {
      return decimal();
    } else if (token == null) {
      throw new JsonParseException(parser, "unexpected end of input");
    }
    return token;
  }

  private BigDecimal decimal() throws IOException {
    try {
      BigDecimal decimal = parser.getDecimalValue();
      // Without a scale, 5e0 would be written back as an integer.
      return decimal.scale() == 0 ? decimal.setScale(1) : decimal;
    } catch (NumberFormatException e) {
      throw new JsonParseException(parser, "number out of range", e);
    }
  }

  private void buffer(Object token) {
    if (length == tape.length) {
      tape = Arrays.copyOf(tape, Math.max(32, length * 2));
    }
    tape[length] = token;
    position = ++length;
  }

  /** Returns the current token's place, and buffers tokens until {@link #release}. */
  int mark() {
    if (marks++ == 0 && position == length) {
      length = 0;
      outcomes = null;
      buffer(current);
    }
    return position - 1;
  }

  void rewind(int mark) {
    position = mark;
    next();
  }

  void release() {
    marks--;
  }

  /** Moves to the last token of the current value. */
  void skip() {
    int depth = nesting(current);
    Object token = current;
    while (depth > 0 && position < length) {
      token = tape[position++];
      depth += nesting(token);
    }
    while (depth > 0) {
      token = advance();
      depth += nesting(token);
    }
    current = token;
  }

  private static int nesting(Object token) {
    return token instanceof JsonToken it ? (it.isStructStart() ? 1 : it.isStructEnd() ? -1 : 0) : 0;
  }

  /** Records the current value. The mark is never released, so that nothing overwrites it. */
  Recording record() {
    int start = mark();
    skip();
    return new Recording(tape, start);
  }

  JsonToken token() {
    if (current instanceof JsonToken token) {
      return token;
    } else if (current instanceof String) {
      return JsonToken.VALUE_STRING;
    }
    return current instanceof BigDecimal ? JsonToken.VALUE_NUMBER_FLOAT : JsonToken.VALUE_NUMBER_INT;
  }

  boolean isNull() {
    return current == JsonToken.VALUE_NULL;
  }

  void startObject() {
    if (current != JsonToken.START_OBJECT) {
      throw expected("an object");
    }
  }

  /** Moves to the next member's value and returns its key, or returns null at the object's end. */
  String nextKey() {
    if (next() instanceof String key) {
      next();
      return key;
    }
    return null;
  }

  String string() {
    return string("a string");
  }

  String string(String description) {
    if (current instanceof String text) {
      return text;
    }
    throw expected(description);
  }

  Boolean bool() {
    if (current != JsonToken.VALUE_TRUE && current != JsonToken.VALUE_FALSE) {
      throw expected("a boolean");
    }
    return current == JsonToken.VALUE_TRUE;
  }

  Number number() {
    if (current instanceof Number number) {
      return number;
    }
    throw expected("a number");
  }

  Number integer() {
    return Values.whole(current instanceof Number number ? number : null);
  }

  NullNode nullValue() {
    if (!isNull()) {
      throw expected("null");
    }
    return NullNode.instance;
  }

  Void never() {
    throw new ValidationException("not allowed here");
  }

  JsonNode any() {
    switch (token()) {
      case START_OBJECT:
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (String key; (key = nextKey()) != null; ) {
          object.set(key, any());
        }
        return object;
      case START_ARRAY:
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        while (next() != JsonToken.END_ARRAY) {
          array.add(any());
        }
        return array;
      case VALUE_STRING:
        return TextNode.valueOf((String) current);
      case VALUE_NUMBER_INT:
        if (current instanceof Long small) {
          return small == small.intValue() ? IntNode.valueOf(small.intValue()) : new LongNode(small);
        }
        return new BigIntegerNode((BigInteger) current);
      case VALUE_NUMBER_FLOAT:
        return new DecimalNode((BigDecimal) current);
      case VALUE_TRUE, VALUE_FALSE:
        return BooleanNode.valueOf(bool());
      case VALUE_NULL:
        return NullNode.instance;
      default:
        throw expected("a JSON value");
    }
  }

  <T> List<T> list(Reader<T> item) {
    if (current != JsonToken.START_ARRAY) {
      throw expected("an array");
    }
    List<T> items = new ArrayList<>();
    try {
      while (next() != JsonToken.END_ARRAY) {
        items.add(item.read(this));
      }
    } catch (ValidationException e) {
      throw e.under(items.size());
    }
    return items;
  }

  <T> Map<String, T> map(Reader<T> entry) {
    startObject();
    Map<String, T> entries = new LinkedHashMap<>();
    for (String key; (key = nextKey()) != null; ) {
      try {
        entries.put(key, entry.read(this));
      } catch (ValidationException e) {
        throw e.under(key);
      }
    }
    return entries;
  }

  /** Looks ahead for the string under a key. If there is none, returns {@code absent}. */
  String tag(String wanted, String absent) {
    int start = mark();
    String key;
    while ((key = nextKey()) != null && !key.equals(wanted)) {
      skip();
    }
    String tag = key != null && current instanceof String text ? text : absent;
    rewind(start);
    release();
    return tag;
  }

  /** Reads the first member that accepts the value, or fails as the closest one did. */
  @SafeVarargs
  @SuppressWarnings({"unchecked", "varargs"})
  final <T> T firstOf(Attempt<T>... attempts) {
    Visit visit = new Visit(attempts[0].reader, mark());
    Outcome outcome = outcomes == null ? null : outcomes.get(visit);
    try {
      outcome = outcome == null ? tryEach(visit.start, attempts) : outcome;
      if (outcomes != null) {
        outcomes.put(visit, outcome);
      }
    } finally {
      release();
    }
    if (outcome.error != null) {
      throw outcome.error.copy();
    }
    rewind(outcome.end);
    return (T) outcome.value;
  }

  private Outcome tryEach(int start, Attempt<?>[] attempts) {
    List<String> keys = new ArrayList<>();
    if (current == JsonToken.START_OBJECT) {
      for (String key; (key = nextKey()) != null; skip()) {
        keys.add(key);
      }
    }
    ValidationException closest = null;
    for (Attempt<?> attempt : attempts) {
      if (keys.containsAll(Arrays.asList(attempt.keys))) {
        rewind(start);
        try {
          return new Outcome(attempt.reader.read(this), position - 1, null);
        } catch (ValidationException e) {
          closest = closest == null || closest.isPoorMatch && !e.isPoorMatch ? e : closest;
          outcomes = outcomes == null ? new HashMap<>() : outcomes;
        }
      }
    }
    if (closest != null) {
      return new Outcome(null, start, closest);
    }
    // Every member lacks a required key, and the first one will say which.
    rewind(start);
    return new Outcome(attempts[0].reader.read(this), position - 1, null);
  }
}
