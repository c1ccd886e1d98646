/** Starting and stopping the broker, and its settings file. */
@NullMarked
package dev.warren.tests.lifecycle;

import org.jspecify.annotations.NullMarked;
