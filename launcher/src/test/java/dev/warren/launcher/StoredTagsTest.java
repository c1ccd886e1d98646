package dev.warren.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.codec.record.Tag;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds the tags of all that is stored, sent to another site, or exchanged by nodes before they
 * compare versions, to the list in a resource.
 */
class StoredTagsTest {
  private static final List<String> ROOTS =
      List.of(
          "dev.warren.broker.topology.Change",
          "dev.warren.queues.request.Event$Status",
          "dev.warren.queues.request.Event$Transferred",
          "dev.warren.queues.request.Event$Replayed",
          "dev.warren.queues.request.Event$Refused",
          "dev.warren.queues.state.Sweeps$Sweep",
          "dev.warren.queues.trail.Trail",
          "dev.warren.queues.trail.TrailQuery",
          "dev.warren.federation.mesh.MeshProtocol",
          "dev.warren.cluster.NodeIdentity$Stored",
          "dev.warren.cluster.net.Hello",
          "dev.warren.cluster.net.NodeLink$Request",
          "dev.warren.cluster.raft.GroupFiles$Vote",
          "dev.warren.cluster.raft.AppliedPosition",
          "dev.warren.cluster.raft.GroupMembers$Change",
          "dev.warren.cluster.topology.Proposal",
          "dev.warren.cluster.topology.Roster");

  /** A line may be added to the list. None may change or go, or old data would be misread. */
  @Test
  void noTagHasChanged() throws Exception {
    Set<String> lines = new TreeSet<>();
    for (String root : ROOTS) {
      describe(Class.forName(root), lines);
    }

    assertThat(lines)
        .containsExactlyElementsOf(
            Files.readAllLines(Path.of("src/test/resources/stored-tags.txt")));
  }

  /** Adds a line for each component within this type, and returns how the type is written. */
  private static String describe(Type generic, Set<String> lines) {
    if (generic instanceof ParameterizedType list) {
      return "list of " + describe(list.getActualTypeArguments()[0], lines);
    }
    Class<?> type = (Class<?>) generic;
    if (type.isEnum()) {
      return oneOf(
          Arrays.stream(type.getFields()).filter(Field::isEnumConstant).map(StoredTagsTest::tagOf));
    } else if (type.isSealed()) {
      return oneOf(Arrays.stream(type.getPermittedSubclasses()).map(kind -> describe(kind, lines)));
    } else if (type == FieldTable.class) {
      return "table";
    } else if (!type.isRecord()) {
      return type.getSimpleName().toLowerCase(Locale.ROOT);
    }
    lines.add(tagOf(type));
    for (RecordComponent component : type.getRecordComponents()) {
      lines.add(
          "%s.%s: %s"
              .formatted(
                  tagOf(type), tagOf(component), describe(component.getGenericType(), lines)));
    }
    return tagOf(type);
  }

  private static String oneOf(Stream<String> tags) {
    return tags.sorted().collect(Collectors.joining(" | "));
  }

  private static String tagOf(AnnotatedElement element) {
    assertThat(element.getAnnotation(Tag.class)).as("the tag of %s", element).isNotNull();
    return element.getAnnotation(Tag.class).value();
  }
}
