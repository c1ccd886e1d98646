/** The web console: static files whose scripts use the API like any other client. */
@NullMarked
package dev.warren.management.console;

import org.jspecify.annotations.NullMarked;
