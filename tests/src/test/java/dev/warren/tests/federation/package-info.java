/** Federated exchanges and queues, among the virtual hosts of one broker. */
@NullMarked
package dev.warren.tests.federation;

import org.jspecify.annotations.NullMarked;
