/** Several nodes as one broker, and their faults. */
@NullMarked
package dev.warren.tests.cluster;

import org.jspecify.annotations.NullMarked;
