/** The commands that operate a running broker through its HTTP API. */
@NullMarked
package dev.warren.launcher.cli;

import org.jspecify.annotations.NullMarked;
