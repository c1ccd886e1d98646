/** What a broker runs on: its own disk here, or a cluster in that module. */
@NullMarked
package dev.warren.broker.node;

import org.jspecify.annotations.NullMarked;
