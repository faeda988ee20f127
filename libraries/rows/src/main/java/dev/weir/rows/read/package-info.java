/**
 * Reads JSON and text into typed values. A schema and its rules compile into readers once; a value
 * is then read exactly, or refused with the field, the value and the type.
 */
@NullMarked
package dev.weir.rows.read;

import org.jspecify.annotations.NullMarked;
