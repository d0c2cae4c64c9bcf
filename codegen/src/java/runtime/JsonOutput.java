package mcp;

import static mcp.ValidationException.expected;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Writes compact JSON. The generated code has already fixed the structure, so this keeps none of
 * the state that a JsonGenerator does: each value ends in a comma, and a closing bracket replaces it.
 */
final class JsonOutput {
  interface Writer<T> {
    void write(JsonOutput out, T value);
  }

  private static final int LARGEST_SPARE = 1 << 16;
  private static final int LONGEST_SHORT_STRING = 32;
  private static final int LONGEST_ESCAPE = 6;
  private static final ThreadLocal<char[][]> SPARE = ThreadLocal.withInitial(() -> new char[1][]);

  /** Which characters may need an escape. One lookup is faster than four comparisons. */
  private static final boolean[] IS_SPECIAL = new boolean[Character.MAX_VALUE + 1];

  static {
    Arrays.fill(IS_SPECIAL, 0, ' ', true);
    Arrays.fill(IS_SPECIAL, Character.MIN_SURROGATE, Character.MAX_SURROGATE + 1, true);
    IS_SPECIAL['"'] = true;
    IS_SPECIAL['\\'] = true;
  }

  private char[] text;
  private int length;

  static <T> String writeWhole(T value, Writer<T> writer) {
    char[][] spare = SPARE.get();
    JsonOutput out = new JsonOutput();
    out.text = spare[0] == null ? new char[1024] : spare[0];
    spare[0] = null;
    writer.write(out, value);
    spare[0] = out.text.length <= LARGEST_SPARE ? out.text : null;
    return out.since(0);
  }

  int position() {
    return length;
  }

  /** Returns the value that was written from a position on. */
  String since(int position) {
    return new String(text, position, length - position - 1);
  }

  private void reserve(int count) {
    if (count > text.length - length) {
      text = Arrays.copyOf(text, Math.max(text.length * 2, Math.addExact(length, count)));
    }
  }

  private void append(char c) {
    reserve(1);
    text[length++] = c;
  }

  private void append(String raw) {
    reserve(raw.length());
    raw.getChars(0, raw.length(), text, length);
    length += raw.length();
  }

  private void close(char bracket) {
    reserve(2);
    length -= text[length - 1] == ',' ? 1 : 0;
    text[length++] = bracket;
    text[length++] = ',';
  }

  private void quote(String value, char after) {
    int count = value.length();
    reserve(count + 3);
    text[length++] = '"';
    int at = count > LONGEST_SHORT_STRING ? copyPlainInBulk(value) : 0;
    while ((at = copyPlain(value, at)) < count) {
      reserve(count - at + LONGEST_ESCAPE + 2);
      at = escape(value, at);
    }
    text[length++] = '"';
    text[length++] = after;
  }

  /** Appends the characters from an index up to the next special one, and returns its index. */
  private int copyPlain(String value, int from) {
    char[] chars = text;
    int offset = length - from;
    int at = from;
    for (char c; at < value.length() && !IS_SPECIAL[c = value.charAt(at)]; at++) {
      chars[offset + at] = c;
    }
    length = offset + at;
    return at;
  }

  /** Does the same from the start of a string. It is slower to begin, and then faster. */
  private int copyPlainInBulk(String value) {
    char[] chars = text;
    int start = length;
    int end = start + value.length();
    value.getChars(0, value.length(), chars, start);
    int at = start;
    while (at < end && !IS_SPECIAL[chars[at]]) {
      at++;
    }
    length = at;
    return at - start;
  }

  /** Appends the special character at an index, and returns the index after it. */
  private int escape(String value, int at) {
    char c = value.charAt(at);
    if (value.codePointAt(at) > Character.MAX_VALUE) {
      text[length++] = c;
      text[length++] = value.charAt(at + 1);
      return at + 2;
    }
    char letter =
        switch (c) {
          case '"', '\\' -> c;
          case '\n' -> 'n';
          case '\r' -> 'r';
          case '\t' -> 't';
          default -> 'u';
        };
    text[length++] = '\\';
    text[length++] = letter;
    if (letter == 'u') {
      append(Integer.toHexString(0x10000 | c).substring(1));
    }
    return at + 1;
  }

  static <T> T present(T value, String description) {
    if (value == null) {
      throw expected(description + ", not null");
    }
    return value;
  }

  /** Writes JSON text as it is. */
  void literal(String json) {
    append(json);
    append(',');
  }

  void startObject(Object value) {
    present(value, "an object");
    append('{');
  }

  void endObject() {
    close('}');
  }

  /** Writes a key that needs no escapes, and returns it. */
  String key(String key) {
    int count = key.length();
    reserve(count + 3);
    text[length] = '"';
    key.getChars(0, count, text, length + 1);
    length += count + 3;
    text[length - 2] = '"';
    text[length - 1] = ':';
    return key;
  }

  /** Writes any key, and returns it. */
  String escapedKey(String key) {
    quote(present(key, "a key"), ':');
    return key;
  }

  void string(String value) {
    quote(present(value, "a string"), ',');
  }

  void bool(Boolean value) {
    literal(present(value, "a boolean").toString());
  }

  void number(Number value) {
    literal(Values.normalized(present(value, "a number")).toString());
  }

  void integer(Number value) {
    number(Values.whole(value));
  }

  void nullValue(Object value) {
    literal("null");
  }

  void never(Void value) {
    throw new ValidationException("not allowed here");
  }

  void any(JsonNode value) {
    if (value instanceof TextNode text) {
      string(text.textValue());
    } else if (value instanceof ObjectNode object) {
      append('{');
      entries(object.properties(), JsonOutput::any);
      close('}');
    } else if (value == null || value.isNull()) {
      literal("null");
    } else if (value.isArray()) {
      items(value.elements(), JsonOutput::any);
    } else if (value.isNumber()) {
      number(value.numberValue());
    } else if (value.isBoolean()) {
      bool(value.booleanValue());
    } else if (value.isMissingNode()) {
      throw expected("a JSON value");
    } else {
      literal(value.toString());
    }
  }

  <T> void nullable(T value, Writer<T> writer) {
    if (value == null) {
      literal("null");
    } else {
      writer.write(this, value);
    }
  }

  <T> void list(List<T> items, Writer<T> item) {
    items(present(items, "an array").iterator(), item);
  }

  private <T> void items(Iterator<T> items, Writer<T> item) {
    append('[');
    for (int index = 0; items.hasNext(); index++) {
      try {
        item.write(this, items.next());
      } catch (ValidationException e) {
        throw e.under(index);
      }
    }
    close(']');
  }

  <T> void map(Map<String, T> entries, Writer<T> entry) {
    startObject(entries);
    entries(entries.entrySet(), entry);
    endObject();
  }

  private <T> void entries(Iterable<Map.Entry<String, T>> entries, Writer<T> writer) {
    for (Map.Entry<String, T> entry : entries) {
      String key = escapedKey(entry.getKey());
      try {
        writer.write(this, entry.getValue());
      } catch (ValidationException e) {
        throw e.under(key);
      }
    }
  }

  /** Writes the null that lenient decoding kept for an absent field, if it kept one. */
  void keptNull(String key, Map<String, ?> extra) {
    if (extra.containsKey(key)) {
      escapedKey(key);
      literal("null");
    }
  }

  /** Writes the undeclared keys. A declared one may be among them only as a kept null. */
  <T> void extra(Map<String, T> extra, Writer<T> writer, String... declared) {
    for (Map.Entry<String, T> entry : extra.entrySet()) {
      if (!Arrays.asList(declared).contains(entry.getKey())) {
        entries(List.of(entry), writer);
      } else if (!writeWhole(entry.getValue(), writer).equals("null")) {
        throw new ValidationException("declared, so it cannot be an extra key")
            .under(entry.getKey());
      }
    }
  }
}
