/** Logins: the backends that check them, and the principals and rights that they give. */
@NullMarked
package dev.warren.broker.login;

import org.jspecify.annotations.NullMarked;
