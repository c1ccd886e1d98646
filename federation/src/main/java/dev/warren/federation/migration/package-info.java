/** The links of {@code warren migrate}, which carry queues over from another broker. */
@NullMarked
package dev.warren.federation.migration;

import org.jspecify.annotations.NullMarked;
