/** Takes backups of a running node or cluster, and restores them. */
@NullMarked
package dev.warren.broker.backup;

import org.jspecify.annotations.NullMarked;
