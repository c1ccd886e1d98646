/** AMQP 1.0, through real clients. */
@NullMarked
package dev.warren.tests.amqp10;

import org.jspecify.annotations.NullMarked;
