/** Virtual hosts, exchanges, queues and bindings: their changes, and where a message would go. */
@NullMarked
package dev.warren.management.topology;

import org.jspecify.annotations.NullMarked;
