/** The Chronicle journal: append, sync, read, recover, reclaim. */
@NullMarked
package dev.warren.storage;

import org.jspecify.annotations.NullMarked;
