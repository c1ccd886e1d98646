/** What sessions and shards say to each other. It is plain data, so it can cross a network. */
@NullMarked
package dev.warren.broker.port;

import org.jspecify.annotations.NullMarked;
