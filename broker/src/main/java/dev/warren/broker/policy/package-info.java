/** Queue arguments and policies, and the settings that they add up to. */
@NullMarked
package dev.warren.broker.policy;

import org.jspecify.annotations.NullMarked;
