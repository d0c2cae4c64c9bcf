package mcp;

/** Says where a value breaks its schema, and how. */
public final class ValidationException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private String path = "";

  /** Whether the value fails as a whole, so that it was hardly meant as this member of a union. */
  boolean isPoorMatch;

  ValidationException(String reason) {
    super(reason);
  }

  static ValidationException expected(String what) {
    return new ValidationException("expected " + what);
  }

  static ValidationException poorMatch(String reason) {
    ValidationException error = new ValidationException(reason);
    error.isPoorMatch = true;
    return error;
  }

  ValidationException copy() {
    ValidationException copy = new ValidationException(super.getMessage());
    copy.path = path;
    copy.isPoorMatch = isPoorMatch;
    return copy;
  }

  /** Moves the error into the value of a key or an index. */
  ValidationException under(Object step) {
    path = "/" + step.toString().replace("~", "~0").replace("/", "~1") + path;
    return this;
  }

  /** Returns a JSON Pointer into the value that was decoded or encoded. */
  public String path() {
    return path;
  }

  @Override
  public String getMessage() {
    return path.isEmpty() ? super.getMessage() : path + ": " + super.getMessage();
  }
}
