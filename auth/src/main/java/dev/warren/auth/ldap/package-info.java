/** The backend for LDAP and Active Directory. */
@NullMarked
package dev.warren.auth.ldap;

import org.jspecify.annotations.NullMarked;
