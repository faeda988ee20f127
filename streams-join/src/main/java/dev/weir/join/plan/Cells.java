package dev.weir.join.plan;

import java.io.ByteArrayOutputStream;

/** The JSON of the columns that an input row carries. */
public interface Cells {
  void copyCell(int cell, ByteArrayOutputStream out);
}
