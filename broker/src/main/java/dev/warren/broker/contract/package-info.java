/** Contracts: JSON Schemas that the messages of an exchange are held to. */
@NullMarked
package dev.warren.broker.contract;

import org.jspecify.annotations.NullMarked;
