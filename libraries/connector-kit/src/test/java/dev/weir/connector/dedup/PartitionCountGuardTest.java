package dev.weir.connector.dedup;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.connector.ConnectorState;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PartitionCountGuardTest {
  private final ConnectorState state = new ConnectorState(Map.of("name", "p.in.out"));

  @Test
  void aLaterTaskStopsAtATopicThatHasGrownButNotAtARecreatedOne() {
    new PartitionCountGuard(state).requireUnchanged("p.in", "first", 2);
    PartitionCountGuard later = new PartitionCountGuard(state);

    assertThatThrownBy(() -> later.requireUnchanged("p.in", "first", 3))
        .hasMessageContainingAll("p.in has grown from 2 to 3", "p.in.out.connector-state");
    assertThatNoException().isThrownBy(() -> later.requireUnchanged("p.in", "first", 2));
    assertThatNoException().isThrownBy(() -> later.requireUnchanged("p.in", "second", 3));
  }
}
