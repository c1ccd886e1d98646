/** The commands that use the management API. */
@NullMarked
package dev.warren.cli.command;

import org.jspecify.annotations.NullMarked;
