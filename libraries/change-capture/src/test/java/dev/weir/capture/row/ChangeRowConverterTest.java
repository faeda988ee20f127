package dev.weir.capture.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.rows.ChangeOperation;
import dev.weir.rows.ChangeOrder;
import dev.weir.rows.RowType;
import dev.weir.rows.connect.Row;
import dev.weir.rowtransforms.RowTransformChain;
import dev.weir.rowtransforms.TransformType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ChangeRowConverterTest {
  private static final RowType COLUMNS = RowType.parse("id int, state string");

  private record SnapshotRowWithState(String state) implements CapturedChange {
    @Override
    public ChangeEventKind kind() {
      return ChangeEventKind.SNAPSHOT;
    }

    @Override
    public long timeMs() {
      return 1;
    }

    @Override
    public ChangeOrder order() {
      return ChangeOrder.UNKNOWN;
    }

    @Override
    public RowType columns() {
      return COLUMNS;
    }

    @Override
    public List<String> keyColumns(List<String> lastKnown) {
      return List.of("id");
    }

    @Override
    public @Nullable Object[] before() {
      return after();
    }

    @Override
    public @Nullable Object[] after() {
      return new Object[] {7L, state};
    }
  }

  private static Row filteredReplacement(String state) {
    QualifiedTableName table = new QualifiedTableName("shop", "t");
    Row row =
        new ChangeRowConverter(table, COLUMNS, COLUMNS, List.of("id"), InvalidDatePolicy.TEXT)
            .toReplacement(new SnapshotRowWithState(state));
    Map<String, String> options = Map.of("condition", "state = 'open'");
    return requireNonNull(
        RowTransformChain.of(TransformType.FILTER, options, Optional.empty(), false).apply(row));
  }

  @Test
  void aFilterDeletesARowThatNoLongerMatchesInALaterSnapshot() {
    assertThat(filteredReplacement("open").op()).isEqualTo(ChangeOperation.UPDATE_AFTER);
    Row tombstone = filteredReplacement("renamed");
    assertThat(tombstone.op()).isEqualTo(ChangeOperation.DELETE);
    assertThat(tombstone.value().value()).isNull();
    assertThat(tombstone.keyJson()).isEqualTo("{\"id\":7}".getBytes(UTF_8));
  }
}
