package dev.warren.broker.contract;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON is written with single quotes here. */
class SchemaTest {
  private static ContractDefinition definition(String schema) {
    return ContractDefinition.read(
        "{\"exchange\":\"hr\",\"schema\":" + schema.replace('\'', '"') + "}");
  }

  private static @Nullable String objection(String schema) {
    return SchemaReview.findProblem(definition(schema).schema());
  }

  private static String verdict(String schema, byte[] body) {
    assertThat(objection(schema)).isNull();
    BodyError fault = new Contract("c", definition(schema), null).errorOf(body);
    return fault == null ? "ok" : fault.describe();
  }

  private static String verdict(String schema, String body) {
    return verdict(schema, body.replace('\'', '"').getBytes(UTF_8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'required':['id']} | {'id':1} | ok
      {'required':['id']} | {} | $.id: required
      {'additionalProperties':false} | {'':1} | $['']:
      {'properties':{'a b':{'items':{'type':'integer'}}}} | {'a b':[1,'x']} | $['a b'][1]: string found
      {'$ref':'#/$defs/n','$defs':{'n':{'minimum':3}}} | 2 | $: must have a minimum
      {'$id':'https://hr.test/e','items':{'$ref':'n'},'$defs':{'n':{'$id':'n','type':'null'}}} | [1] | $[0]:
      {'type':'object','additionalProperties':{'$ref':'#'}} | {'a':{'b':{'c':1}}} | $.a.b.c:
      {'allOf':[{'properties':{'a':true}}],'unevaluatedProperties':false} | {'a':1,'b':1} | $.b:
      {'oneOf':[{'type':'string'},{'type':'null'}]} | null | ok
      {'oneOf':[{'type':'string'},{'type':'null'}]} | 1 | $:
      {'not':{'required':['a']}} | {} | ok
      {'if':{'required':['a']},'then':{'required':['b']}} | {'a':1} | $.b:
      {'contains':{'const':1}} | [0,1] | ok
      {'$schema':'http://json-schema.org/draft-07/schema#','items':[{'type':'null'}]} | [1] | $[0]:
      {'$schema':'http://json-schema.org/draft-04/schema','maximum':1,'exclusiveMaximum':true} | 1 | $:
      {'$schema':'https://json-schema.org/draft/2019-09/schema','maxLength':1} | 'ab' | $:
      {'const':{'$ref':'elsewhere'},'x-owner':'hr'} | {'$ref':'elsewhere'} | ok
      {'format':'date'} | 'secret' | $: does not match the date
      {'format':'date'} | 7 | ok
      {'$schema':'http://json-schema.org/draft-04/schema#','format':'email'} | 'secret' | $: does not match
      {'$schema':'https://json-schema.org/draft/2019-09/schema','format':'uuid'} | 'secret' | $: does not match
      {'format':'x-iban','x-doc':{'propertise':1}} | 'any' | ok
      {'properties':{'propertise':{'default':{'tpye':1},'$comment':''}},'examples':[{'a':1}]} | {} | ok
      {'$ref':'#/$defs/a b','$defs':{'a b':{'type':'null'}}} | 1 | $: integer found
      {'uniqueItems':true} | [{'a':1,'b':[2]},{'b':[2.0],'a':1}] | $: must have only unique
      {'uniqueItems':true} | [1,'1',[1],['a','b'],['ab'],null,'null',1e999] | ok
      {'pattern':'^[a-z\\\\u00e9]+\\\\d$'} | 'café1' | ok
      {'pattern':'^[a-z]+$'} | 'a\\n' | $: does not match
      {} | {'a':1,'a':2} | $: a key occurs twice
      {} | {} {} | $: the body is not exactly one
      {} | {} secret | $: the body is not JSON (line 1
      {} | ` ` | $: the body is not exactly one
      false | `` | ok
      """)
  void aBodyGetsItsVerdict(String schema, String body, String expected) {
    assertThat(verdict(schema, body)).startsWith(expected).doesNotContain("secret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      [] | must be a JSON object
      {'type':'text'} | $.type
      {'propertise':{}} | 'propertise' at # is not a keyword; the nearest is 'properties'
      {'properties':{'a':{'anyOf':[{'MaxLength':1}]}}} | #/properties/a/anyOf/0 is not a keyword; the nearest is 'maxLength'
      {'$defs':{'unused':{'requierd':[]}}} | the nearest is 'required'
      {'$ref':'#/x-types/a','x-types':{'a':{'tpye':'null'}}} | at #/x-types/a is not a keyword; the nearest is 'type'
      {'id':'employee'} | of another draft
      {'additionalItems':false} | of another draft
      {'$schema':'http://json-schema.org/draft-07/schema#','items':{'prefixItems':[{}]}} | of another draft
      {'$schema':'http://json-schema.org/draft-07/schema#','items':{'$ref':'#','minimum':1}} | beside '$ref'
      {'items':{'format':'datetime'}} | at #/items is not a standard format; the nearest is 'date-time'
      {'then':{'required':['a']}} | without 'if'
      {'properties':{'a':{'required':true}}} | $.properties.a.required
      {'pattern':'(?=a)'} | no lookaround
      {'patternProperties':{'(':{}}} | is not RE2
      {'pattern':'((a{1000}){1000}){1000}'} | repeats too much
      {'$ref':'#/$defs/absent'} | cannot be resolved
      {'$ref':'#'} | loop
      {'properties':{'a':{'type':'array','allOf':[{'$ref':'#/properties/a'}]}}} | loop
      {'$schema':'http://127.0.0.1:1/meta'} | Unknown dialect
      """)
  void aBadSchemaIsRefusedWithTheReason(String schema, String reason) {
    assertThat(objection(schema)).contains(reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'$ref':'%s'}",
        "{'$defs':{'unused':{'$ref':'%s'}}}",
        "{'items':{'$dynamicRef':'%s'}}",
        "{'id':'%s','$ref':'#/$defs/there'}"
      })
  void nothingIsLoaded(String template, @TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("s.json"), "{\"$defs\":{\"there\":{}}}");
    for (String address : List.of(file.toUri().toString(), "classpath:draft-07/schema", "s.json")) {
      assertThat(objection(template.formatted(address))).contains("not allowed to be loaded");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
      date 2024-02-29 2023-02-29
      date-time 2024-02-29T10:00:00.5+01:00 2024-02-29T10:00:00
      date-time 1985-04-12T00:59:59.123456789012Z 1985-04-12T00:59:59.Z
      date-time 1998-12-31t15:59:60-08:00 1998-12-31T23:58:60Z
      date-time 2024-02-29T10:00:00+23:59 2023-02-29T10:00:00Z
      date-time 2024-02-29T10:00:00-00:00 10:00:00Z
      time 10:00:00Z 25:00:00Z
      time 00:59:59.123456789012z 2024-02-29T10:00:00Z
      time 01:29:60+01:30 10:00:00+24:00
      duration P1DT2H 1D
      email ada@example.org ada.example.org
      idn-email åda@example.org åda
      hostname hr.example.org hr_1.example.org
      idn-hostname bücher.example -bücher.example
      ipv4 10.0.0.1 10.0.0.256
      ipv6 ::1 :::1
      uri https://example.org/a?b /a
      uri-reference /a%20b /a%zz
      iri https://example.org/é /é
      iri-reference /é /é%zz
      uri-template /a/{id} /a/{id
      uuid 123e4567-e89b-12d3-a456-426614174000 123e4567
      json-pointer /a#/~0 /a~2
      relative-json-pointer 1/a /a
      regex ^(?=a)a+$ (a
      """)
  void eachStandardFormatIsAsserted(String format, String good, String bad) {
    String schema = "{'format':'" + format + "'}";
    assertThat(verdict(schema, "'" + good + "'")).isEqualTo("ok");
    assertThat(verdict(schema, "'" + bad + "'")).contains(format).doesNotContain(bad);
  }

  @Test
  void formatsAreBounded() {
    String uri = "'data:," + "a".repeat(3 << 20) + "'";
    assertThat(verdict("{'format':'uri'}", uri)).isEqualTo("ok");
    assertThat(verdict("{'allOf':[" + "{'format':'uri'},".repeat(9) + "{}]}", uri))
        .contains("steps");
    String template = "{'format':'uri-template'}";
    assertThat(verdict(template, "'{" + "a".repeat(998) + "}'")).isEqualTo("ok");
    assertThat(verdict(template, "'" + "a".repeat(1_001) + "'")).contains("longer than 1000");
    for (String format : StringFormats.NAMES) {
      for (String text :
          List.of("a".repeat(990) + "@a.org", "a.".repeat(499) + "a", "/".repeat(999))) {
        assertThat(verdict("{'format':'" + format + "'}", "'" + text + "'"))
            .as(format)
            .doesNotContain("cannot be checked");
      }
    }
  }

  @Test
  void aStoredSchemaThatWouldNowBeRefusedStillChecksWhatItCan() {
    Contracts stored = new Contracts();
    stored.put(
        "old",
        "{'exchange':'hr','schema':{'propertise':{},'format':'phone','maxLength':3}}"
            .replace('\'', '"'));
    Contract contract = stored.named("old");
    assertThat(contract.errorOf("\"abc\"".getBytes(UTF_8))).isNull();
    assertThat(contract.errorOf("\"abcd\"".getBytes(UTF_8))).isNotNull();
  }

  @Test
  void aSchemaHasLimits() {
    assertThat(objection("{'not':".repeat(27) + "{}" + "}".repeat(27))).isNull();
    assertThat(objection("{'not':".repeat(28) + "{}" + "}".repeat(28))).contains("28 levels");
    assertThat(objection("{'title':'" + "x".repeat(62_000) + "'}")).contains("60 KiB");
    String doubling =
        IntStream.range(0, 60)
            .mapToObj(
                i ->
                    "'d%d':{'allOf':[{'$ref':'#/$defs/d%d'},{'$ref':'#/$defs/d%<d'}]},"
                        .formatted(i, i + 1))
            .collect(Collectors.joining());
    assertThat(objection("{'$ref':'#/$defs/d0','$defs':{" + doubling + "'d60':{}}}"))
        .contains("steps");
  }

  @Test
  void aBodyHasLimits() {
    String tree = "{'anyOf':[{'type':'null'},{'items':{'$ref':'#'}}]}";
    assertThat(verdict(tree, "[".repeat(64) + "]".repeat(64))).isEqualTo("ok");
    assertThat(verdict(tree, "[".repeat(65) + "]".repeat(65))).contains("nested more than 64");
    assertThat(verdict("{}", "'" + "x".repeat((4 << 20) - 2) + "'")).isEqualTo("ok");
    assertThat(verdict("{}", "'" + "x".repeat(4 << 20) + "'")).contains("larger than 4 MiB");
    assertThat(verdict("{}", "\uFEFF{}\r\n")).isEqualTo("ok");
    assertThat(verdict("{}", "{}".getBytes(UTF_16))).contains("not UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
      [a-z]{60}x a 1000000 1 true
      [a-z]{60}x a 1000 1000 true
      ^[a-z]{1,60}|[a-z]{60}$ a 1000000 1 true
      ^[A-Za-z0-9+/]*={0,2}$ a 1000000 1 false
      ^.{1,1000}$ a 1000 100 false
      ^[^<>]{0,1000}$ a 1000 100 false
      ^[a-z.]{1,64}@[a-z.]{1,255}$ ada.lovelace@example.org 1 1000 false
      """)
  void patternsAreChargedByLengthAndSize(
      String pattern, String text, int repeats, int strings, boolean tooCostly) {
    String body = Collections.nCopies(strings, "'" + text.repeat(repeats) + "'").toString();
    // With the alternative, a string that does not match does not end the check.
    String schema =
        tooCostly ? "{'items':{'anyOf':[{'pattern':'%s'},true]}}" : "{'items':{'pattern':'%s'}}";
    assertThat(verdict(schema.formatted(pattern), body))
        .endsWith(tooCostly ? "too long for the schema's patterns" : "ok");
  }

  @Test
  void noBodyKeepsTheValidatorBusy() {
    assertThat(verdict("{'pattern':'^(a+)+$'}", "'" + "a".repeat(5_000) + "!'"))
        .contains("does not match");
    String doubling = "{'allOf':[{'items':{'$ref':'#'}},{'items':{'$ref':'#'}}]}";
    assertThat(verdict(doubling, "[".repeat(60) + "]".repeat(60))).contains("steps");
    String hiddenLoop = "{'if':{'const':7},'then':{'$ref':'#'}}";
    assertThat(verdict(hiddenLoop, "7")).contains("loop");
  }
}
