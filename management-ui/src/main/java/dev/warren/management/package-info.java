/** The HTTP API and the web console, wired together. */
@NullMarked
package dev.warren.management;

import org.jspecify.annotations.NullMarked;
