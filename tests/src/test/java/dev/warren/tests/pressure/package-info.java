/** What happens when disk or memory runs short, or clients would make it. */
@NullMarked
package dev.warren.tests.pressure;

import org.jspecify.annotations.NullMarked;
