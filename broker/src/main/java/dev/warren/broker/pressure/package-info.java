/** What keeps memory and disk bounded: alarms, and budgets that publishers wait for. */
@NullMarked
package dev.warren.broker.pressure;

import org.jspecify.annotations.NullMarked;
