package dev.weir.benchmarks.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class CheckTest {
  private static final List<Event> SENT =
      List.of(
          new Event(1, Event.Side.READING, Event.Fate.SOUND, ""),
          new Event(2, Event.Side.READING, Event.Fate.UNREADABLE, ""),
          new Event(3, Event.Side.CHECK, Event.Fate.UNREADABLE, ""));

  private static JsonNode letter(String kind, int n) {
    return Web.JSON.createObjectNode().put("kind", kind).put("value", "{\"n\":" + n + ",");
  }

  @Test
  void aLostRowAndADoubledOneDoNotCancelOut() {
    assertThat(Check.ofRows("lake", List.of("a", "b", "b"), List.of("b", "a", "b")).holds())
        .isTrue();
    assertThat(Check.ofRows("lake", List.of("a", "b", "b"), List.of("a", "a", "b")))
        .isEqualTo(new Check("lake", false, "1 rows lack, first b; 1 are extra, first a"));
  }

  @Test
  void aBadMessageNeedsALetterOfItsKindAndASoundOneMayOnlyHaveALateCopy() {
    JsonNode due = letter("unreadable", 2);

    assertThat(Check.ofLetters(SENT, List.of(due, due, letter("late", 1))).holds()).isTrue();
    assertThat(
            List.of(
                List.<JsonNode>of(),
                List.of(letter("late", 2)),
                List.of(due, letter("unreadable", 1)),
                List.of(due, letter("unreadable", 3))))
        .noneMatch(letters -> Check.ofLetters(SENT, letters).holds());
  }
}
