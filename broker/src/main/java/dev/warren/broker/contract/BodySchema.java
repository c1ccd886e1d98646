package dev.warren.broker.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.keyword.AnnotationKeyword;
import com.networknt.schema.path.NodePath;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A compiled JSON Schema, which can load nothing but the standard's own meta-schemas. */
final class BodySchema {
  private static final long SPARE_STEPS = 2_000;
  private static final long STEPS_PER_BODY_BYTE = 64;
  static final long MAX_STEPS = 2_000_000;

  /** Matches the standard meta-schemas, which lie in the library's jar. */
  private static final Pattern META_SCHEMA =
      Pattern.compile(
          "https?://json-schema\\.org/(draft-0[467]/schema|draft/(2019-09|2020-12)/(schema|meta/[a-z-]+))#?");

  private static final Pattern PLAIN_KEY = Pattern.compile("[\\p{L}_][\\p{L}\\d_]*");

  /** The first is the default. */
  static final List<Dialect> DIALECTS =
      Stream.of(
              Dialects.getDraft202012(),
              Dialects.getDraft201909(),
              Dialects.getDraft7(),
              Dialects.getDraft6(),
              Dialects.getDraft4())
          .map(
              standard ->
                  Dialect.builder(standard)
                      .keyword(new UniqueItems())
                      .formats(StringFormats::install)
                      // Draft 7 alone would decode and parse these, outside every limit.
                      .keyword(new AnnotationKeyword("contentEncoding"))
                      .keyword(new AnnotationKeyword("contentMediaType"))
                      // Later drafts must ignore what draft 4 calls $id, and the library throws.
                      .keyword(new AnnotationKeyword("id"))
                      // Unknown keywords are refused when a schema is set, but an earlier version
                      // may have stored some.
                      .unknownKeywordFactory((keyword, context) -> new AnnotationKeyword(keyword))
                      .build())
          .toList();

  final Schema root;

  /** The steps that any body is allowed, however small. */
  final long minSteps;

  BodySchema(JsonNode schema) {
    this.root = newRegistry().getSchema(schema);
    this.minSteps = SPARE_STEPS + schema.toString().length();
  }

  /**
   * Creates a registry. Each schema has its own, so that no contract can refer to another's {@code
   * $id}.
   */
  static SchemaRegistry newRegistry() {
    SchemaRegistryConfig config =
        SchemaRegistryConfig.builder()
            .regularExpressionFactory(new SchemaPatterns())
            .locale(Locale.ENGLISH)
            .preloadSchema(false)
            .build();
    return SchemaRegistry.withDialects(
        DIALECTS,
        registry ->
            registry
                .schemaRegistryConfig(config)
                .schemaLoader(
                    loader ->
                        loader.allow(iri -> META_SCHEMA.matcher(String.valueOf(iri)).matches())));
  }

  /**
   * Returns the body's first error, or null. One that cannot be checked is invalid, since a
   * contract must not fail open.
   */
  @Nullable BodyError errorOf(JsonNode body, int bytes) {
    try {
      Error error =
          new ValidationBudget(Math.min(MAX_STEPS, minSteps + STEPS_PER_BODY_BYTE * bytes))
              .firstError(root, body);
      return error == null ? null : describe(error);
    } catch (SchemaException e) {
      return BodyError.ofWholeBody("the body cannot be checked: " + e.getMessage());
    } catch (RuntimeException | StackOverflowError e) {
      return BodyError.ofWholeBody("the body cannot be checked: " + e.getClass().getSimpleName());
    }
  }

  /** A missing or forbidden field is named itself, not the object that it belongs to. */
  static BodyError describe(Error error) {
    StringBuilder path = new StringBuilder("$");
    NodePath at = error.getInstanceLocation();
    for (int i = 0; at != null && i < at.getNameCount(); i++) {
      append(path, at.getElement(i));
    }
    if (error.getProperty() != null) {
      append(path, error.getProperty());
    }
    return new BodyError(path.toString(), error.getMessage());
  }

  static void append(StringBuilder path, Object step) {
    if (!(step instanceof String key)) {
      path.append('[').append(step).append(']');
    } else if (PLAIN_KEY.matcher(key).matches()) {
      path.append('.').append(key);
    } else {
      path.append("['").append(key.replace("\\", "\\\\").replace("'", "\\'")).append("']");
    }
  }
}
