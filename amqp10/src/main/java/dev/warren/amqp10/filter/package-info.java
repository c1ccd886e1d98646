/** The filters of a link's source, by which a consumer chooses among a stream's records. */
@NullMarked
package dev.warren.amqp10.filter;

import org.jspecify.annotations.NullMarked;
