/** Prints tables and text, prompts the operator, and handles signals. */
@NullMarked
package dev.warren.cli.terminal;

import org.jspecify.annotations.NullMarked;
