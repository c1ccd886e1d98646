/** The command line's client of the management API. */
@NullMarked
package dev.warren.cli.api;

import org.jspecify.annotations.NullMarked;
