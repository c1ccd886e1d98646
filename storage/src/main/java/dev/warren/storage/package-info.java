/**
 * The journal, an append-only log on Chronicle Queue, with its syncing, recovery and reclaiming.
 */
@NullMarked
package dev.warren.storage;

import org.jspecify.annotations.NullMarked;
