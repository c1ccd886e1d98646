/** What commands print, ask and write. */
@NullMarked
package dev.warren.launcher.terminal;

import org.jspecify.annotations.NullMarked;
