/** The publishing side of a channel. */
@NullMarked
package dev.warren.broker.publishing;

import org.jspecify.annotations.NullMarked;
