/** The plain records in which a node describes itself and its clients. */
@NullMarked
package dev.warren.broker.report;

import org.jspecify.annotations.NullMarked;
