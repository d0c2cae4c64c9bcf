package mcp;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Connects the codecs to Jackson's {@code ObjectMapper}. */
final class Databind {
  private Databind() {}

  static final class Serializer extends JsonSerializer<Typed> {
    @Override
    public void serialize(Typed value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      // Copying the tokens, unlike writing raw text, also works for trees and binary formats.
      try (JsonParser parser = JsonInput.FACTORY.createParser(value.toJson())) {
        while (parser.nextToken() != null) {
          out.copyCurrentEventExact(parser);
        }
      } catch (ValidationException e) {
        throw JsonMappingException.from(out, e.getMessage(), e);
      }
    }
  }

  static final class Deserializer extends JsonDeserializer<Object>
      implements ContextualDeserializer {
    private Class<?> type;

    @Override
    public Deserializer createContextual(DeserializationContext context, BeanProperty property) {
      Deserializer typed = new Deserializer();
      typed.type = context.getContextualType().getRawClass();
      return typed;
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      try {
        return type.cast(Codec.of(type).reader.read(new JsonInput(parser)));
      } catch (ValidationException | ClassCastException e) {
        throw JsonMappingException.from(parser, e.getMessage(), e);
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    }
  }
}
