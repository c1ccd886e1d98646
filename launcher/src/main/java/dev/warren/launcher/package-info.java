/**
 * Holds the entry point, which wires the modules into a node, and the commands that work on a
 * node's files.
 */
@NullMarked
package dev.warren.launcher;

import org.jspecify.annotations.NullMarked;
