/** Backups of running brokers. */
@NullMarked
package dev.warren.tests.backup;

import org.jspecify.annotations.NullMarked;
