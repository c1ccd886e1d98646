/** What the features of a client's session share: its user, its thread and its links to shards. */
@NullMarked
package dev.warren.broker.session;

import org.jspecify.annotations.NullMarked;
