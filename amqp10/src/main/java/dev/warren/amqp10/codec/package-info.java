/**
 * AMQP 1.0's types and frames. ProtonJ2 codes the performatives, and messages are read in place.
 */
@NullMarked
package dev.warren.amqp10.codec;

import org.jspecify.annotations.NullMarked;
