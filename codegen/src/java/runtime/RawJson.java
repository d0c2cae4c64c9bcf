package mcp;

import com.fasterxml.jackson.databind.JsonNode;

/** A JSON value that has been parsed, but not yet decoded as any type. */
public final class RawJson implements Typed {
  public static final Codec<RawJson> CODEC =
      new Codec<>("RawJson", RawJson::new, (out, value) -> out.any(value.toTree()));

  private final JsonInput.Recording tokens;

  RawJson(JsonInput in) {
    tokens = in.record();
  }

  /** Decodes the value. */
  public <T> T as(Codec<T> codec) {
    return codec.reader.read(new JsonInput(tokens));
  }

  /** Returns the value as a tree. */
  public JsonNode toTree() {
    return new JsonInput(tokens).any();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RawJson raw && toTree().equals(raw.toTree());
  }

  @Override
  public int hashCode() {
    return toTree().hashCode();
  }

  @Override
  public String toString() {
    return toJson();
  }
}
