package dev.weir.audit.evidence;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class BudgetTest {
  @Test
  void refusesAFewReportsThatListMoreIdsThanFit() {
    Budget budget = new Budget(8 << 20);
    budget.spendOn(new byte[1 << 20]);
    assertThatThrownBy(() -> budget.spendOn(new byte[1 << 20]))
        .isInstanceOf(TooMuchException.class)
        .hasMessageContaining("--since");
  }
}
