package dev.warren.broker.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContractHistoryTest {
  private static String value(String schema, String more) {
    return ("{'exchange':'hr'," + more + "'schema':" + schema + "}").replace('\'', '"');
  }

  private static ContractHistory history(String... values) {
    ContractHistory history = ContractHistory.NONE;
    for (String value : values) {
      history = history.with(value, 1, "ann", List.of());
    }
    return history;
  }

  private static List<String> changes(String former, String next) {
    return history(value(former, "")).breakingChanges(ContractDefinition.read(value(next, "")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'type':'object','required':['a','b']} | {'type':'object','required':['a'],'title':'x'}
      {'type':'integer','minimum':1} | {'type':['number','null'],'exclusiveMinimum':0}
      {'type':'integer','exclusiveMaximum':10} | {'maximum':9,'multipleOf':0.5}
      {'properties':{'d':{'enum':['a','b']}}} | {'properties':{'d':{'enum':['b','c','a']}}}
      {'enum':['a','bb']} | {'type':'string','maxLength':2,'pattern':'^[ab]'}
      {'properties':{'a':{}},'additionalProperties':false} | {'properties':{'a':{},'b':{'type':'string'}},'additionalProperties':false}
      {'properties':{'a':{}},'unevaluatedProperties':false} | {'properties':{'a':{},'b':{'type':'string'}},'unevaluatedProperties':false}
      {'additionalProperties':false} | {'patternProperties':{'^x':{'type':'string'}},'additionalProperties':false}
      {'properties':{'a':{'type':'string'}}} | {}
      {'type':'string','format':'date','maxLength':10} | {'type':'string','format':'date','minLength':0}
      {'type':['string','null']} | {'anyOf':[{'type':'string'},{'type':'null'},{'type':'array'}]}
      {'anyOf':[{'type':'string'},{'type':'integer'}]} | {'type':['string','number']}
      {'items':{'type':'integer'},'maxItems':3} | {'items':{'type':'number'},'maxItems':4,'uniqueItems':false}
      {'type':'string'} | {'$ref':'#/$defs/s','$defs':{'s':{'type':'string'}}}
      {'properties':{'n':{'$ref':'#'},'v':{'maximum':1}}} | {'properties':{'n':{'$ref':'#'},'v':{'maximum':2}}}
      {'allOf':[{'required':['a']},{'required':['b']}]} | {'required':['b','a']}
      {'if':{'required':['a']},'then':{'required':['b']},'required':['c']} | {'if':{'required':['a']},'then':{'required':['b']}}
      {'type':'object','required':['k'],'oneOf':[{'properties':{'k':{'const':1}}},{'properties':{'k':{'const':2}}}]} | {'oneOf':[{'properties':{'k':{'const':1}}},{'properties':{'k':{'const':2}}},{'properties':{'k':{'const':3}}}]}
      """)
  void looseningPasses(String former, String next) {
    assertThat(changes(former, next)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'required':['a']} | {'required':['a','b']} | $.b is now required
      {'properties':{'d':{'enum':['a','b']}}} | {'properties':{'d':{'enum':['a']}}} | $.d may no longer be "b"
      {'type':'object'} | {'type':'object','properties':{'e':{'type':'string'}}} | $.e could be anything
      {'properties':{'a':{}},'additionalProperties':false} | {'additionalProperties':false} | $.a is no longer allowed
      {'type':'object'} | {'type':'object','additionalProperties':false} | stricter 'additionalProperties'
      {'patternProperties':{'^x':{}},'additionalProperties':false} | {'additionalProperties':false} | stricter 'additionalProperties'
      {'type':'number'} | {'type':'integer'} | 'type' "integer", and had "number"
      {'minimum':0} | {'exclusiveMinimum':0} | 'exclusiveMinimum'
      {'items':{'maxLength':5}} | {'items':{'maxLength':4}} | $[*] now has 'maxLength' 4, and had 5
      {'prefixItems':[{}],'items':{'type':'null'}} | {'items':{'type':'null'}} | $[0]
      {'pattern':'^a'} | {'pattern':'^b'} | 'pattern'
      {'oneOf':[{'type':'integer'}]} | {'oneOf':[{'type':'integer'},{'type':'number'}]} | exactly one branch
      {'not':{'$ref':'#/$defs/a'},'$defs':{'a':{'type':'integer'}}} | {'not':{'$ref':'#/$defs/a'},'$defs':{'a':{'type':'number'}}} | 'not'
      {'$ref':'#/$defs/a','$defs':{'a':{'maximum':2}}} | {'$ref':'#/$defs/a','$defs':{'a':{'maximum':1}}} | 'maximum'
      {'contains':{},'minContains':0} | {'contains':{}} | 'contains'
      {'allOf':[{'properties':{'a':{}}}],'unevaluatedProperties':false} | {'unevaluatedProperties':false} | $.a is no longer allowed
      {'requierd':['a']} | {'required':['a']} | $.a is now required
      {'$schema':'http://json-schema.org/draft-04/schema#','minimum':1} | {'$schema':'http://json-schema.org/draft-04/schema#','minimum':1,'exclusiveMinimum':true} | 'minimum'
      {'$schema':'http://json-schema.org/draft-07/schema#','type':'object'} | {'type':'object'} | different drafts
      """)
  void aBreakingChangeIsNamed(String former, String next, String named) {
    assertThat(String.join("; ", changes(former, next))).contains(named);
  }

  /** The validator is the judge: no change that passes may refuse a value that was allowed. */
  @Test
  void noChangeThatPassesRefusesAnAllowedValue() {
    List<String> leaves =
        List.of(
            "{}",
            "false",
            "{'type':'integer'}",
            "{'type':['number','string']}",
            "{'minimum':1}",
            "{'enum':[1,'a']}",
            "{'maxLength':1}",
            "{'required':['a']}",
            "{'type':'object'}");
    List<String> forms =
        List.of(
            "{'allOf':[%s,%s]}",
            "{'anyOf':[%s,%s]}",
            "{'oneOf':[%s,%s]}",
            "{'not':%s,'allOf':[%s]}",
            "{'properties':{'a':%s},'additionalProperties':%s}",
            "{'patternProperties':{'^a':%s},'unevaluatedProperties':%s}",
            "{'prefixItems':[%s],'items':%s}",
            "{'if':%s,'then':%s}");
    List<String> scalars = List.of("null", "true", "0", "1", "1.5", "\"a\"", "\"bb\"", "{}", "[]");
    List<String> bodies =
        Stream.of("%s", "[%s]", "[1,%s]", "{\"a\":%s}", "{\"ab\":%s}", "{\"b\":%s}")
            .flatMap(form -> scalars.stream().map(form::formatted))
            .toList();
    Random random = new Random(1);
    Map<String, List<String>> accepted = new LinkedHashMap<>();
    while (accepted.size() < 100) {
      String schema =
          forms
              .get(random.nextInt(forms.size()))
              .formatted(
                  leaves.get(random.nextInt(leaves.size())),
                  leaves.get(random.nextInt(leaves.size())));
      Contract contract = Contract.onTrial(ContractDefinition.read(value(schema, "")));
      accepted.put(
          schema,
          bodies.stream()
              .filter(body -> contract.errorOf(body.getBytes(StandardCharsets.UTF_8)) == null)
              .toList());
    }
    accepted.forEach(
        (former, before) ->
            accepted.forEach(
                (next, after) -> {
                  if (!after.containsAll(before)) {
                    assertThat(changes(former, next)).as("%s to %s", former, next).isNotEmpty();
                  }
                }));
  }

  @ParameterizedTest
  @CsvSource({
    "#,a.*,0",
    "a.#,a,0",
    "a.*,a.b,0",
    "a.#.c,a.*.#.c,0",
    "a.*,a.#,1",
    "a.b,a.*,1",
    "a.#,#,1",
    "*,'',1"
  })
  void moreRoutingKeysAreABreakingChange(String former, String next, int changes) {
    assertThat(
            history(value("false", "'routing-key':'" + former + "',"))
                .breakingChanges(
                    ContractDefinition.read(value("false", "'routing-key':'" + next + "',"))))
        .hasSize(changes);
  }

  @Test
  void reportingBreaksNothingAndHidesNothing() {
    String reporting = value("{'required':['a']}", "'mode':'report-only',");
    ContractDefinition enforcing = ContractDefinition.read(value("{'required':['a']}", ""));
    assertThat(history(value("{}", "")).breakingChanges(ContractDefinition.read(reporting)))
        .isEmpty();
    assertThat(history(reporting).breakingChanges(enforcing)).isEmpty();
    assertThat(history(value("{}", ""), reporting).breakingChanges(enforcing))
        .containsExactly("$.a is now required");
  }

  @Test
  void onlyAChangeIsAVersionAndTheOldestAreForgotten() {
    assertThat(history(value("{}", ""), value("{}", "'routing-key':'#',")).number()).isEqualTo(1);
    ContractHistory many =
        history(
            IntStream.range(0, 60)
                .mapToObj(i -> value("{'maximum':" + i + "}", ""))
                .toArray(String[]::new));
    assertThat(many.versions()).hasSize(50);
    assertThat(many.number()).isEqualTo(60);
  }
}
