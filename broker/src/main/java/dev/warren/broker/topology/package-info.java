/** Virtual hosts, exchanges, queues, bindings, users and policies, and the changes to them. */
@NullMarked
package dev.warren.broker.topology;

import org.jspecify.annotations.NullMarked;
