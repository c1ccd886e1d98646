/** What queues and exchanges do with messages beyond passing them on. */
@NullMarked
package dev.warren.tests.messaging;

import org.jspecify.annotations.NullMarked;
