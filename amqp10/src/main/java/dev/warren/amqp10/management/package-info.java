/** The node at {@code /management}, through which clients declare, bind and delete. */
@NullMarked
package dev.warren.amqp10.management;

import org.jspecify.annotations.NullMarked;
