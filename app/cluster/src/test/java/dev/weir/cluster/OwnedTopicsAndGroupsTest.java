package dev.weir.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnedTopicsAndGroupsTest {
  @TempDir private Path folder;

  private OwnedTopicsAndGroups of(String stream, String... unmanaged) throws IOException {
    return new OwnedTopicsAndGroups(
        ShopPipeline.read(folder, ShopPipeline.FILE, false),
        Set.of(stream),
        Set.of(),
        Set.of(unmanaged));
  }

  @Test
  void aTopicWithNoProgressTopicBesideItIsSomeoneElses() throws IOException {
    assertThat(of("orders").topicsToDelete(Set.of("shop.orders"))).isEmpty();
    assertThat(of("clicks").topicsToDelete(Set.of("shop.clicks", "shop.clicks.dead-letters")))
        .containsExactly("shop.clicks.dead-letters");
  }

  @Test
  void theProgressTopicGoesLastSoThatAnInterruptedDeleteCanBeFinished() throws IOException {
    Set<String> existing =
        new TreeSet<>(
            List.of(
                "shop.orders",
                "shop.orders.progress",
                "shop.orders.join-shuffle-repartition",
                "shop.orders.backup",
                "shop.orders-2"));
    assertThat(of("orders").topicsToDelete(existing))
        .containsExactly("shop.orders", "shop.orders.join-shuffle-repartition");
    existing.removeAll(of("orders").topicsToDelete(existing));
    assertThat(of("orders").topicsToDelete(existing)).containsExactly("shop.orders.progress");
  }

  @Test
  void theStateOfAStreamsOwnConnectorsIsDeleted() throws IOException {
    Set<String> existing =
        Set.of(
            "shop.orders.connector-state",
            "shop.orders.table.connector-state",
            "shop.orders.by-hand.connector-state",
            "shop.orders-2.connector-state");
    assertThat(of("orders", "shop.orders.by-hand").topicsToDelete(existing))
        .containsOnly("shop.orders.connector-state", "shop.orders.table.connector-state");
  }

  @Test
  void theTopicsAndGroupsOfUnmanagedConnectorsAreKept() throws IOException {
    assertThat(
            of("orders", "shop.orders")
                .topicsToDelete(Set.of("shop.orders", "shop.orders.progress")))
        .isEmpty();
    assertThat(
            of("orders", "shop.orders.by-hand")
                .groupsToDelete(
                    List.of(
                        "connect-shop.orders.table",
                        "connect-shop.orders.by-hand",
                        "shop.orders.join",
                        "shop.orders")))
        .containsExactly("connect-shop.orders.table", "shop.orders.join");
  }
}
