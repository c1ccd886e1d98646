package dev.warren.example;

import static dev.warren.example.Checks.await;
import static dev.warren.example.Checks.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.Callable;

/** What happens to a few employee records. The script "run" has started the two sites. */
public final class Story {
  private static final Employee ADA = Employee.of(1, "Ada", "Research");
  private static final Employee BEN = Employee.of(2, "Ben", "Sales");
  private static final Employee CHO = Employee.of(3, "Cho", "Finance");
  private static final Employee DEV = Employee.of(4, "Dev", "Sales");
  private static final Employee BEN_MOVED = Employee.of(2, "Ben", "Finance");
  private static final String STREAM = "/queues/%2F/employees";

  private final Site dc1 = new Site("dc1", port("DC1_AMQP_PORT"), port("DC1_HTTP_PORT"));
  private final Site dc2 = new Site("dc2", port("DC2_AMQP_PORT"), port("DC2_HTTP_PORT"));
  private final Wan wan = new Wan(port("WAN_PORT"), dc2.amqpPort());
  private final Hr hr;
  private final Subscriber payroll;
  private final Subscriber crm;
  private final Subscriber badges;
  private final List<Subscriber> everyone = new ArrayList<>();

  private Story() throws Exception {
    say("Two sites start, and dc1 dials dc2.");
    await("the sites are linked", () -> dc1.isLinked() && dc2.isLinked());
    hr = new Hr(dc1);
    payroll = new AmqpSubscriber("payroll", dc1.channel("payroll"), "payroll", Map.of());
    crm = new RestSubscriber("crm", dc2);
    badges = new WebhookSubscriber("badges", dc2, port("BADGES_PORT"));
    everyone.addAll(List.of(payroll, crm, badges));
    say("At dc1, payroll reads by AMQP. At dc2, crm reads by REST and badges by a signed webhook.");
  }

  private void play() throws Exception {
    publishOnce();
    addressOneSubscriber();
    breakTheContract();
    loseTheLink();
    joinLate();
    replayToOne();
    follow();
    erase();
    var operations = new Operations(dc1, dc2);
    say("\n9. The contract changes.");
    operations.changeTheContract();
    say("\n10. dc1 is backed up while it runs, and restored to another directory.");
    operations.backUpAndRestore();
    for (Subscriber subscriber : everyone) {
      subscriber.expectNoMore();
    }
    switchOver();
    say("\nEverything happened as told.");
  }

  private void publishOnce() throws Exception {
    say("\n1. HR publishes each record once, and every subscriber gets it.");
    publishToAll(ADA);
    publishToAll(BEN);
  }

  private void addressOneSubscriber() throws Exception {
    say("\n2. Ada has lost her badge. A subscriber's own key reaches it alone.");
    hr.publish("badges", ADA);
    badges.expect(ADA);
  }

  private void breakTheContract() throws Exception {
    say("\n3. A record that breaks the contract reaches nobody.");
    check("Confirm of a bad record", false, hr.offer("all", Employee.of(3, "Cho", "Fnance")));
    Channel operator = dc1.channel("guest");
    Map<String, Object> why = operator.basicGet("amq.parked", false).getProps().getHeaders();
    operator.getConnection().close(); // Unacknowledged, it stays parked.
    check("The bad field", "$.department", String.valueOf(why.get("x-parked-path")));
    say("   Refused and parked: " + why.get("x-parked-path") + " " + why.get("x-parked-error"));
  }

  private void loseTheLink() throws Exception {
    say("\n4. The link fails at the worst moment: dc2 has a record, and dc1 never hears so.");
    wan.loseAnswers();
    publishToAll(CHO);
    wan.cut();
    say("   The link is down. HR and payroll carry on.");
    hr.publish("all", DEV);
    hr.publish("all", BEN_MOVED);
    payroll.expect(DEV, BEN_MOVED);
    check("The link works", false, dc1.isLinked());
    crm.expectNoMore();
    badges.expectNoMore();

    say("   The link is back. dc2 gets what it missed, and Cho does not come twice.");
    wan.mend();
    crm.expect(DEV, BEN_MOVED);
    badges.expect(DEV, BEN_MOVED);

    say("   The same happens to a shovel that shares its queue of print jobs with a printer.");
    new SharedQueue(dc1, dc2).loseTheShovel();
    say("   The job that was under way stayed the shovel's, and each badge was printed once.");
  }

  private void joinLate() throws Exception {
    say("\n5. A directory joins at dc2, and gets each employee's newest record from the stream.");
    Map<String, Object> start =
        Map.of("x-stream-offset", "snapshot", "x-consumer-name", "directory");
    wan.cut();
    say("   It needs nothing from HR or dc1: the link is cut meanwhile.");
    var directory = new AmqpSubscriber("directory", dc2.channel("directory"), "employees", start);
    directory.expect(ADA, CHO, DEV, BEN_MOVED);
    everyone.add(directory);
    wan.mend();
  }

  private void replayToOne() throws Exception {
    say("\n6. The CRM has lost its database. The stream is replayed into its queue alone.");
    dc2.api("POST", STREAM + "/replay", "{\"to\": \"crm\", \"snapshot\": true}");
    crm.expect(ADA, CHO, DEV, BEN_MOVED);
  }

  private void follow() throws Exception {
    say("\n7. Did payroll in the other site get Ben's move? dc2 asks for the trail of his key.");
    Callable<JsonNode> newest =
        () -> dc2.api("GET", "/trail/%2F?limit=1&key=" + BEN.id(), "").at("/items/0");
    await(
        "the trail shows payroll's acknowledgement",
        () ->
            newest
                .call()
                .path("deliveries")
                .valueStream()
                .map(Story::describe)
                .anyMatch("dc1 payroll: acknowledged"::equals));
    JsonNode event = newest.call();
    say(
        "   "
            + event.path("user").asText()
            + " published it at "
            + event.path("site").asText()
            + ".");
    event.path("deliveries").forEach(delivery -> say("   " + describe(delivery)));
  }

  private static String describe(JsonNode delivery) {
    return "%s %s: %s"
        .formatted(
            delivery.path("site").asText(),
            delivery.path("queue").asText(),
            delivery.path("state").asText());
  }

  private void erase() throws Exception {
    say("\n8. Ben leaves, and asks to be forgotten. Subscribers hear of it first.");
    publishToAll(BEN.deleted());
    say("   One request at dc1 erases him from every queue and file of both sites.");
    String request = "{\"header\": \"id\", \"key\": \"" + BEN.id() + "\"}";
    String receipt =
        "/erasures/%2F/" + dc1.api("POST", "/erasures/%2F", request).path("id").asText();
    await(
        "the erasure is done",
        () -> dc1.api("GET", receipt, "").path("state").asText().equals("done"));
    for (JsonNode site : dc1.api("GET", receipt, "").path("sites")) {
      String name = site.path("site").asText();
      // dc2 sums up the queues that the link's user may not read, and its stream is among them.
      int records =
          site.path("queues")
              .valueStream()
              .filter(
                  queue ->
                      queue.path("queue").asText().equals("employees")
                          || queue.path("kind").asText().equals("other-queues"))
              .mapToInt(queue -> queue.path("messages").asInt())
              .sum();
      check("Records erased at " + name, 3, records);
      say("   The receipt says that " + name + " has erased his two records and the deletion.");
    }
    say("   An auditor reads dc2's stream from its first record.");
    Map<String, Object> start = Map.of("x-stream-offset", "first");
    var auditor = new AmqpSubscriber("auditor", dc2.channel("guest"), "employees", start);
    auditor.expect(ADA, CHO, DEV);
    everyone.add(auditor);
  }

  private void switchOver() throws Exception {
    say("\nLast, dc2's data centre closes for maintenance. Its standby has followed it all along.");
    var standby = new Site("standby", port("STANDBY_AMQP_PORT"), port("STANDBY_HTTP_PORT"));
    new Operations(standby, dc2)
        .switchOverAndBack(
            () -> {
              Channel channel = standby.channel("guest");
              new AmqpSubscriber(
                      "inspector", channel, "employees", Map.of("x-stream-offset", "first"))
                  .expect(ADA, CHO, DEV);
              channel.getConnection().close();
              return null;
            });
    await("the sites are linked again", dc1::isLinked);
  }

  private void publishToAll(Employee employee) throws Exception {
    hr.publish("all", employee);
    for (Subscriber subscriber : everyone) {
      subscriber.expect(employee);
    }
  }

  private void stay() throws InterruptedException {
    say("\nThe consoles are at " + dc1.url() + " and " + dc2.url() + " (guest, guest).");
    say("The CRM has stopped reading, so its queue is yours. Ctrl-C ends it all.");
    Thread.currentThread().join();
  }

  public static void main(String[] arguments) throws Exception {
    // The clients' threads would keep the JVM alive after a failure.
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> fail(failure));
    failIfASiteStops();
    var story = new Story();
    story.play();
    if (List.of(arguments).contains("--keep")) {
      story.stay();
    }
    System.exit(0);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The action ends the process.
  private static void failIfASiteStops() {
    try (var pids = new Scanner(System.getenv("SITE_PIDS"))) {
      while (pids.hasNextLong()) {
        ProcessHandle site = ProcessHandle.of(pids.nextLong()).orElseThrow();
        site.onExit().thenRun(() -> fail(new IllegalStateException("A site stopped")));
      }
    }
  }

  private static void fail(Throwable failure) {
    System.err.print("\nTHE EXAMPLE FAILED: ");
    failure.printStackTrace(System.err);
    System.exit(1);
  }

  private static int port(String variable) {
    return Integer.parseInt(System.getenv(variable));
  }

  private static void say(String line) {
    System.out.println(line);
  }
}
