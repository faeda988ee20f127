package dev.weir.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.cluster.connect.Deployed;
import dev.weir.cluster.status.PipelineStatus;
import dev.weir.cluster.status.StatusText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipelineStatusTest {
  @Test
  void aCauseShowsNoSecret(@TempDir Path folder) throws IOException {
    Deployed failed =
        new Deployed(
            "shop.orders.table",
            Map.of(),
            Deployed.State.FAILED,
            Optional.of("hush is refused by https://ada:unknown@db"));

    PipelineStatus status =
        PipelineStatus.of(
            Shop.read(folder, Shop.FILE, false), Map.of(failed.name(), failed), Optional.empty());

    assertThat(StatusText.json(status)).contains("[hidden] is refused by https://[hidden]@db");
  }
}
