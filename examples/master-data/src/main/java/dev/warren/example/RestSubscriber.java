package dev.warren.example;

import java.io.IOException;
import java.net.http.HttpResponse;

/** Fetches from its queue over plain HTTP, and acknowledges each record. */
final class RestSubscriber extends Subscriber {
  private final Site site;
  private final String name;

  RestSubscriber(String name, Site site) {
    super(name);
    this.site = site;
    this.name = name;
  }

  @Override
  void poll() throws IOException, InterruptedException {
    HttpResponse<String> answer = post("/consume?qos=1&wait=1");
    if (answer.statusCode() == 200) {
      receive(new Employee(answer.headers().firstValue("x-header-id").orElse(""), answer.body()));
      post("/messages/" + answer.headers().firstValue("x-delivery-id").orElseThrow() + "/ack");
    }
  }

  private HttpResponse<String> post(String path) throws IOException, InterruptedException {
    return site.request(name, "POST", "/messaging/%2F/queues/" + name + path, "");
  }
}
