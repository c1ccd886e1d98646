/** A shard's part in keeping a standby site's queues like the primary's. */
@NullMarked
package dev.warren.queues.standby;

import org.jspecify.annotations.NullMarked;
