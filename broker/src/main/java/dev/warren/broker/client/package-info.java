/** The in-process client API, through which every protocol reaches the queues. */
@NullMarked
package dev.warren.broker.client;

import org.jspecify.annotations.NullMarked;
