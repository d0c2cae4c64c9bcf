package mcp;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;

/** A value of a generated type. Any {@code ObjectMapper} reads and writes it with no setup. */
@JsonSerialize(using = Databind.Serializer.class)
@JsonDeserialize(using = Databind.Deserializer.class)
public interface Typed {
  /**
   * Returns this value as one line of JSON.
   *
   * @throws ValidationException if the value does not meet its schema
   */
  default String toJson() {
    return Codec.of(getClass()).encode(this);
  }
}
