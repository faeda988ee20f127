/**
 * Apache Iceberg's own Connect sink, with what it lacks put in front of it. It writes the files and
 * commits each row once. This package makes the table with exact types, reads each record as a row
 * of that table, and keeps commits coming on a quiet topic.
 */
@NullMarked
package dev.weir.iceberg;

import org.jspecify.annotations.NullMarked;
