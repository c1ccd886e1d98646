package dev.warren.routing;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.PropertiesView;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.HashSet;
import java.util.Set;

/** Sends test messages through routers. */
final class Routes {
  private Routes() {}

  static Set<Queue> of(Router<Queue> router, String key) {
    return of(router, key, BasicProperties.EMPTY);
  }

  static Set<Queue> of(Router<Queue> router, String key, FieldTable headers) {
    return of(router, key, BasicProperties.EMPTY.withHeaders(headers));
  }

  static Set<Queue> of(Router<Queue> router, String key, BasicProperties properties) {
    ByteBuf encoded = Unpooled.buffer();
    properties.write(encoded);
    Set<Queue> reached = new HashSet<>();
    router.route(key, new PropertiesView().wrap(encoded, 0, encoded.writerIndex()), reached::add);
    return reached;
  }
}
