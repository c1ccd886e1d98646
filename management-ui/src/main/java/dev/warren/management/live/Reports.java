package dev.warren.management.live;

import dev.warren.broker.insight.NodeReport;
import dev.warren.broker.insight.Question;
import dev.warren.broker.insight.Question.Part;
import dev.warren.management.http.Request;
import dev.warren.management.http.Tag;
import java.util.List;

/** Asks the cluster on a caller's behalf. It waits, so it is for blocking handlers. */
final class Reports {
  private Reports() {}

  static List<NodeReport> ask(Request request, Question question) {
    return request.broker().insight().ask(question).join();
  }

  /** A question about the path's virtual host, or else about all that the caller may see. */
  static Question visible(Request request, Part... parts) {
    Question question = Question.about(parts);
    return !request.hasPath("vhost") && request.caller().is(Tag.MONITORING)
        ? question
        : question.in(request.vhostNames());
  }
}
