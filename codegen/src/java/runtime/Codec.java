package mcp;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.UncheckedIOException;

/**
 * Decodes and encodes one type, and checks its schema in both directions. Each method throws a
 * {@link ValidationException} for a value that does not meet the schema.
 */
public final class Codec<T> {
  private static final ClassValue<Codec<?>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Codec<?> computeValue(Class<?> type) {
          try {
            return (Codec<?>) type.getField("CODEC").get(null);
          } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(type + " is not a generated type", e);
          }
        }
      };

  final String name;
  final JsonInput.Reader<T> reader;
  final JsonOutput.Writer<T> writer;

  Codec(String name, JsonInput.Reader<T> reader, JsonOutput.Writer<T> writer) {
    this.name = name;
    this.reader = reader;
    this.writer = writer;
  }

  @SuppressWarnings("unchecked")
  static Codec<Object> of(Class<?> type) {
    return (Codec<Object>) BY_CLASS.get(type);
  }

  /** Decodes text that holds one JSON value. */
  public T decode(String json) {
    return decode(() -> JsonInput.FACTORY.createParser(json));
  }

  /** Decodes UTF-8 that holds one JSON value. */
  public T decode(byte[] json) {
    return decode(() -> JsonInput.FACTORY.createParser(json));
  }

  /** Decodes a tree, such as the arguments of a tool call. */
  public T decode(JsonNode json) {
    return decode(json::traverse);
  }

  private T decode(JsonInput.Source source) {
    try {
      return JsonInput.readWhole(source, reader);
    } catch (UncheckedIOException e) {
      throw new ValidationException("invalid JSON: " + e.getMessage());
    }
  }

  /** Returns the value as one line of JSON. */
  public String encode(T value) {
    return JsonOutput.writeWhole(value, writer);
  }

  /** Returns the value as a tree. */
  public JsonNode encodeTree(T value) {
    return JsonInput.parseTree(encode(value));
  }
}
