/** Streams, keys, erasure and replay. */
package dev.warren.tests.streams;
