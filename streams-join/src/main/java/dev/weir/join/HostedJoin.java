package dev.weir.join;

import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A join as its task sees it from the other side of the private loader: by the JDK's types. */
public final class HostedJoin implements Supplier<@Nullable Throwable>, AutoCloseable {
  private final WindowJoin join;

  public HostedJoin(Map<String, String> options) {
    join = new WindowJoin(new JoinConfig(options), Optional.empty());
  }

  /** Why the join has stopped, or null while it runs. */
  @Override
  public @Nullable Throwable get() {
    return join.failure().orElse(null);
  }

  @Override
  public void close() {
    join.close();
  }
}
