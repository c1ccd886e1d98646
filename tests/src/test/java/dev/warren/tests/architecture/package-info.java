/** Which module may know of which, and what must stay off the class path. */
@NullMarked
package dev.warren.tests.architecture;

import org.jspecify.annotations.NullMarked;
