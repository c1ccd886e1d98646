/** Getting messages out of queues, and settling them. */
@NullMarked
package dev.warren.tests.consuming;

import org.jspecify.annotations.NullMarked;
