/** Settings, command line and wiring. */
@NullMarked
package dev.warren.launcher;

import org.jspecify.annotations.NullMarked;
