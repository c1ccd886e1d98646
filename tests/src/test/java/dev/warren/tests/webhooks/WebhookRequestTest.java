package dev.warren.tests.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.webhooks.MockEndpoint.Call;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

@WarrenOnly
class WebhookRequestTest extends WithWebhook {
  @Test
  void postsTheRawBodyWithItsPropertiesAndASignature() throws Exception {
    String exchange = exchange("fanout");
    channel.queueBind(declare(Map.of()), exchange, "");
    byte[] body = Messages.randomBytes(1 << 20, 7);
    var properties =
        new BasicProperties.Builder()
            .contentType("application/json; charset=utf-8")
            .contentEncoding("gzip")
            .messageId("m 1")
            .headers(Map.of("grade", 7, "tags", List.of("x", true)));
    channel.basicPublish(exchange, "employee.é", properties.build(), body);
    hook.define(endpoint.url() + "/in?v=1", "'secret': 'hush'", "'bearer-token': 't0ken'");

    Call call = endpoint.await(1).get(0);
    assertThat(call.line()).isEqualTo("POST /in?v=1");
    assertThat(call.bytes()).isEqualTo(body);
    Map.of(
            "content-type", "application/json; charset=utf-8",
            "content-encoding", "gzip",
            "authorization", "Bearer t0ken",
            "x-message-id", "m 1",
            "x-exchange", exchange,
            "x-routing-key", "employee.%C3%A9",
            "x-redelivered", "false",
            "x-header-grade", "7",
            "x-headers", "{\"tags\":[\"x\",true]}")
        .forEach((name, value) -> assertThat(call.header(name)).as(name).isEqualTo(value));
    long time = Long.parseLong(call.header("x-warren-timestamp"));
    assertThat(Instant.now().getEpochSecond() - time).isBetween(0L, 60L);
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec("hush".getBytes(UTF_8), "HmacSHA256"));
    mac.update((time + "\nm 1\n" + exchange + "\nemployee.%C3%A9\n\n").getBytes(UTF_8));
    assertThat(call.header("x-warren-signature"))
        .isEqualTo("sha256=" + HexFormat.of().formatHex(mac.doFinal(body)));
  }

  @Test
  void noMessageInjectsAHeaderOrIsUnsendable() throws Exception {
    String queue = declare(Map.of());
    Map<String, Object> odd =
        Map.of(
            "a\r\nx-injected: 1",
            " b\r\nx-injected: 1\0%",
            "authorization",
            "theirs",
            "content-length",
            0,
            "",
            Double.NaN,
            "raw",
            new byte[] {-1, 0},
            "huge",
            "x".repeat(100_000));
    var properties =
        new BasicProperties.Builder()
            .contentType("text/plain\r\nx-injected: 1")
            .contentEncoding("utf-8")
            .messageId("\r\n\r\nGET / HTTP/1.1");
    Messages.publish(channel, "", queue, properties.headers(odd).build(), "odd");
    Map<String, Object> many = new HashMap<>();
    IntStream.range(0, 1000).forEach(i -> many.put("h" + i, i));
    Messages.publish(channel, "", queue, properties.headers(many).build(), "");
    hook.define(endpoint.url(), "'username': 'crm'", "'password': 'pw'")
        .link()
        .await("forwarded", 2);

    assertThat(endpoint.tries()).containsExactly("odd#1", "#1");
    Call call = endpoint.calls().get(0);
    assertThat(call.headers().keySet())
        .filteredOn(name -> !name.startsWith("X-"))
        .containsExactlyInAnyOrder(
            "Host", "User-agent", "Content-type", "Content-length", "Authorization");
    Map.of(
            "content-type", "application/octet-stream",
            "authorization", "Basic Y3JtOnB3",
            "x-message-id", "%0D%0A%0D%0AGET / HTTP/1.1",
            "x-header-authorization", "theirs",
            "x-header-raw", "%FF%00",
            "x-headers-omitted", "1")
        .forEach((name, value) -> assertThat(call.header(name)).as(name).isEqualTo(value));
    assertThat(call.headers()).doesNotContainKey("X-injected");
    assertThat(call.header("x-headers"))
        .contains("\"a\\r\\nx-injected: 1\":\" b\\r\\nx-injected: 1\\u0000%25\"");
    assertThat(endpoint.calls().get(1).headers()).hasSizeLessThan(100);
  }

  @Test
  void aBodyOfSeveralPartsArrivesWholeWithItsLength() throws Exception {
    String queue = declare(Map.of());
    String body =
        IntStream.range(0, 150_000).mapToObj(Integer::toString).collect(Collectors.joining());
    Messages.send(channel, queue, body);
    hook.define(endpoint.url()).link().await("forwarded", 1);
    assertThat(endpoint.tries()).containsExactly(body + "#1");
    assertThat(endpoint.calls().get(0).exchange().getRequestHeaders().getFirst("content-length"))
        .isEqualTo(Integer.toString(body.length()));
  }
}
