package dev.weir.join.engine.hosting;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OperatorRestartLimitTest {
  @Test
  void aTaskRestartsAfterAnyNumberOfRareFencingsButNotAfterSixInARow() {
    OperatorRestartLimit limit = new OperatorRestartLimit();
    assertThat(
            IntStream.range(0, 100)
                .allMatch(hour -> limit.tryAcquire(Instant.ofEpochSecond(3600L * hour))))
        .isTrue();
    assertThat(
            IntStream.range(0, 6)
                .mapToObj(second -> limit.tryAcquire(Instant.ofEpochSecond(1_000_000 + second))))
        .containsExactly(true, true, true, true, true, false);
  }
}
