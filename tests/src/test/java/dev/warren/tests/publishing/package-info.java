/** Confirms, returns and the sizes of messages. */
@NullMarked
package dev.warren.tests.publishing;

import org.jspecify.annotations.NullMarked;
