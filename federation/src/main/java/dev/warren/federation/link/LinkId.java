package dev.warren.federation.link;

/**
 * What tells a link from all others of a cluster.
 *
 * @param kind such as {@code shovel}, {@code federation}, {@code mesh} or {@code webhook}
 */
public record LinkId(String kind, String vhost, String name) {
  /** The same, as one text that no other link has. */
  String key() {
    return kind + "\0" + vhost + "\0" + name;
  }

  @Override
  public String toString() {
    return "%s '%s' in vhost '%s'".formatted(kind, name, vhost).replaceAll("\\p{Cntrl}", " ");
  }
}
