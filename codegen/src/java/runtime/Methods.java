package mcp;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** The methods of the protocol. */
@SuppressWarnings("deprecation")
public final class Methods {
  private Methods() {}

  public enum Kind {
    REQUEST,
    NOTIFICATION,
    INPUT_REQUEST
  }

  public enum Side {
    CLIENT,
    SERVER
  }

  /**
   * Says who sends a method, and how to decode it.
   *
   * @param result null for a notification
   * @param interimResults what may answer in place of the result
   */
  public record Method(
      Kind kind,
      Set<Side> senders,
      Codec<?> message,
      Codec<?> result,
      List<Codec<?>> interimResults) {}

  /** Each method, by its name on the wire. */
}
