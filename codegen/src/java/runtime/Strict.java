package mcp;

/** Checks a lenient value against its whole schema. */
public final class Strict {
  private Strict() {}

  /**
   * Returns if the types that are generated without {@code --lenient} would accept the value.
   *
   * @throws ValidationException if they would not
   */
  public static void check(Typed value) {
    check(Codec.of(value.getClass()), value);
  }

  /** Like {@link #check(Typed)}, but also for a type that has no class of its own. */
  public static <T> void check(Codec<T> codec, T value) {
    String schema = Definitions.schema(codec.name);
    if (schema == null) {
      throw new IllegalArgumentException("the schema has no type " + codec.name);
    }
    Checks.verify(codec.encodeTree(value), schema);
  }
}
