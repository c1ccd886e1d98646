/** The wire format: every field type, split and interleaved frames, and malformed ones. */
@NullMarked
package dev.warren.tests.framing;

import org.jspecify.annotations.NullMarked;
