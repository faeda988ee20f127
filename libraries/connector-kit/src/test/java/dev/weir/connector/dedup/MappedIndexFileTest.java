package dev.weir.connector.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MappedIndexFileTest {
  private static final int LONGS = 100_000;
  private static final long BYTES = (long) LONGS * Long.BYTES;

  @TempDir private Path directory;

  @Test
  void holdsItsValuesWithinTheBudgetAndBeyondIt() {
    IndexMemoryBudget budget = new IndexMemoryBudget(BYTES);
    try (MappedIndexFile within = new MappedIndexFile(directory, LONGS, budget);
        MappedIndexFile beyond = new MappedIndexFile(directory, LONGS, budget)) {
      within.longs().put(LONGS - 1, 7);
      beyond.longs().put(0, 8);

      assertThat(new long[] {within.longs().get(0), within.longs().get(LONGS - 1)})
          .containsExactly(0, 7);
      assertThat(new long[] {beyond.longs().get(0), beyond.longs().get(LONGS - 1)})
          .containsExactly(8, 0);
    }
  }

  @Test
  void returnsItsMemoryToTheBudgetOnce() {
    IndexMemoryBudget budget = new IndexMemoryBudget(BYTES);
    MappedIndexFile file = new MappedIndexFile(directory, LONGS, budget);
    assertThat(budget.tryAcquire(1)).isFalse();

    file.close();
    file.close();

    assertThat(budget.tryAcquire(BYTES + 1)).isFalse();
    assertThat(budget.tryAcquire(BYTES)).isTrue();
  }
}
