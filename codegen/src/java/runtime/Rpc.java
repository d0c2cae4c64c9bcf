package mcp;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Decodes whole JSON-RPC messages, and writes responses. */
@SuppressWarnings("deprecation")
public final class Rpc {
  private static final Codec<Types.RequestId> ID = Types.RequestId.CODEC;

  private Rpc() {}

  /** A request, a notification, a result or an error. */
  public sealed interface Message {
    /** Returns the message as one line of JSON. */
    String toJson();
  }

  /** A request, as its method's own type. */
  public record Request(Types.RequestId id, Typed request) implements Message {
    @Override
    public String toJson() {
      return request.toJson();
    }
  }

  /** A notification, as its method's own type. */
  public record Notification(Typed notification) implements Message {
    @Override
    public String toJson() {
      return notification.toJson();
    }
  }

  /** A successful response. A decoded one holds {@link RawJson}, since it has no method. */
  public record Response(Types.RequestId id, Typed result) implements Message {
    /** Decodes the result as the type that the request with this id calls for. */
    public <T> T resultAs(Codec<T> codec) {
      return result instanceof RawJson raw ? raw.as(codec) : codec.decode(result.toJson());
    }

    @Override
    public String toJson() {
      return JsonOutput.writeWhole(this, Rpc::writeResponse);
    }
  }

  /** A failure. The id is null if the request's could not be read, and so is absent data. */
  public record ErrorResponse(Types.RequestId id, long code, String message, JsonNode data)
      implements Message {
    /** Makes an error without data. */
    public ErrorResponse(Types.RequestId id, long code, String message) {
      this(id, code, message, null);
    }

    @Override
    public String toJson() {
      return JsonOutput.writeWhole(this, Rpc::writeError);
    }
  }

  /** Why a line is not a message. */
  public enum Failure {
    NOT_JSON(Protocol.PARSE_ERROR, "parse error"),
    INVALID_REQUEST(Protocol.INVALID_REQUEST, "invalid request"),
    INVALID_RESPONSE(Protocol.INVALID_REQUEST, "invalid response"),
    UNKNOWN_METHOD(Protocol.METHOD_NOT_FOUND, "method not found"),
    INVALID_PARAMS(Protocol.INVALID_PARAMS, "invalid params");

    private final long code;
    private final String summary;

    Failure(long code, String summary) {
      this.code = code;
      this.summary = summary;
    }

    /** Returns the JSON-RPC error code. */
    public long code() {
      return code;
    }
  }

  /** Says why a line is not a message, and what to answer. */
  public static final class DecodeException extends Exception {
    private static final long serialVersionUID = 1;

    private final Failure kind;
    private final transient Types.RequestId id;

    private DecodeException(Failure kind, Types.RequestId id, String reason) {
      super(kind.summary + ": " + reason);
      this.kind = kind;
      this.id = id;
    }

    public Failure kind() {
      return kind;
    }

    /** Returns null for a notification, and if the id could not be read. */
    public Types.RequestId id() {
      return id;
    }

    /** Returns the error to send back. A notification or a response is never answered. */
    public Optional<ErrorResponse> response() {
      boolean isOwed =
          switch (kind) {
            case NOT_JSON, INVALID_REQUEST -> true;
            case UNKNOWN_METHOD, INVALID_PARAMS -> id != null;
            case INVALID_RESPONSE -> false;
          };
      return Optional.ofNullable(isOwed ? new ErrorResponse(id, kind.code, getMessage()) : null);
    }
  }

  /** Decodes one line that a client has sent. */
  public static Message decodeClientMessage(String line) throws DecodeException {
    return decode(Methods.Side.CLIENT, line);
  }

  /** Decodes one line that a server has sent. */
  public static Message decodeServerMessage(String line) throws DecodeException {
    return decode(Methods.Side.SERVER, line);
  }

  private static Message decode(Methods.Side sender, String line) throws DecodeException {
    Envelope envelope;
    try {
      envelope = JsonInput.readWhole(() -> JsonInput.FACTORY.createParser(line), Envelope::new);
    } catch (UncheckedIOException e) {
      throw new DecodeException(Failure.NOT_JSON, null, e.getMessage());
    }
    boolean isResponse = envelope.method < 0 && (envelope.result >= 0 || envelope.error >= 0);
    return isResponse ? envelope.response() : envelope.call(sender);
  }

  /** A buffered message, with the places of the members that JSON-RPC defines, or -1. */
  private static final class Envelope {
    final JsonInput in;
    final int whole;
    int version = -1;
    int id = -1;
    int method = -1;
    int result = -1;
    int error = -1;

    Envelope(JsonInput in) {
      this.in = in;
      whole = in.mark();
      if (in.token() != JsonToken.START_OBJECT) {
        in.skip();
        return;
      }
      for (String key; (key = in.nextKey()) != null; in.skip()) {
        switch (key) {
          case "jsonrpc" -> version = in.mark();
          case "id" -> id = in.mark();
          case "method" -> method = in.mark();
          case "result" -> result = in.mark();
          case "error" -> error = in.mark();
          default -> {}
        }
      }
    }

    /** Returns null if the member is absent or of another type. */
    <T> T read(int place, JsonInput.Reader<T> reader) {
      if (place < 0) {
        return null;
      }
      in.rewind(place);
      try {
        return reader.read(in);
      } catch (ValidationException e) {
        return null;
      }
    }

    boolean hasVersion() {
      return "2.0".equals(read(version, JsonInput::string));
    }

    Message call(Methods.Side sender) throws DecodeException {
      Types.RequestId known = read(id, ID.reader);
      String name = read(method, JsonInput::string);
      if (!hasVersion() || name == null || id >= 0 && known == null) {
        String wanted = "\"jsonrpc\": \"2.0\", a method, and any id as a string or integer";
        throw new DecodeException(Failure.INVALID_REQUEST, known, "expected " + wanted);
      }
      Methods.Method info = Methods.ALL.get(name);
      Methods.Kind kind = id < 0 ? Methods.Kind.NOTIFICATION : Methods.Kind.REQUEST;
      if (info == null || info.kind() != kind || !info.senders().contains(sender)) {
        throw new DecodeException(Failure.UNKNOWN_METHOD, known, name);
      }
      in.rewind(whole);
      try {
        Typed message = (Typed) info.message().reader.read(in);
        return id < 0 ? new Notification(message) : new Request(known, message);
      } catch (ValidationException e) {
        throw new DecodeException(Failure.INVALID_PARAMS, known, e.getMessage());
      }
    }

    Message response() throws DecodeException {
      Types.RequestId known = read(id, ID.reader);
      if (hasVersion() && error < 0 && known != null) {
        if (read(result, JsonInput::token) == JsonToken.START_OBJECT) {
          return new Response(known, new RawJson(in));
        }
      } else if (hasVersion() && result < 0 && (id < 0 || known != null || hasNullId())) {
        JsonNode failure = read(error, JsonInput::any);
        JsonNode code = failure.path("code");
        String message = failure.path("message").textValue();
        if (code.canConvertToLong() && Values.isWhole(code.numberValue()) && message != null) {
          return new ErrorResponse(known, code.longValue(), message, failure.get("data"));
        }
      }
      String wanted = "\"jsonrpc\": \"2.0\", an id, and either a result or an error";
      throw new DecodeException(Failure.INVALID_RESPONSE, known, "expected " + wanted);
    }

    boolean hasNullId() {
      return read(id, JsonInput::isNull);
    }
  }

  private static void startResponse(JsonOutput out, Types.RequestId id) {
    out.startObject(out);
    out.literal("\"jsonrpc\":\"2.0\"");
    if (id != null || !Protocol.OMITS_UNKNOWN_ID) {
      out.key("id");
      out.nullable(id, ID.writer);
    }
  }

  private static void writeResponse(JsonOutput out, Response response) {
    startResponse(out, Values.required("id", response.id));
    out.key("result");
    Codec.of(Values.required("result", response.result).getClass())
        .writer
        .write(out, response.result);
    out.endObject();
  }

  private static void writeError(JsonOutput out, ErrorResponse response) {
    startResponse(out, response.id);
    out.key("error");
    out.startObject(response);
    out.key("code");
    out.number(response.code);
    out.key("message");
    out.string(response.message);
    if (response.data != null) {
      out.key("data");
      out.any(response.data);
    }
    out.endObject();
    out.endObject();
  }
}
