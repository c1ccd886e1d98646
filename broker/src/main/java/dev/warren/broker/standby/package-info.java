/** Keeps a standby site like its primary, and changes their roles. */
@NullMarked
package dev.warren.broker.standby;

import org.jspecify.annotations.NullMarked;
