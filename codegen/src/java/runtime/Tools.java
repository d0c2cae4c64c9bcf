package mcp;

import java.util.Map;

/** The tools of the server. */
@SuppressWarnings("deprecation")
public final class Tools {
  private Tools() {}

  /**
   * Says how to decode a tool's arguments and its structured content.
   *
   * @param result null if the tool has no outputSchema
   */
  public record Tool(Codec<?> arguments, Codec<?> result) {}

  /** Each tool, by its name. */
}
