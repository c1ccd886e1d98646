/** Output, prompts and signals. */
@NullMarked
package dev.warren.cli.terminal;

import org.jspecify.annotations.NullMarked;
