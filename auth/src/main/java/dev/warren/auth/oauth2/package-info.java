/** Logins with OAuth 2 tokens, and the client that signs the console in through OpenID Connect. */
@NullMarked
package dev.warren.auth.oauth2;

import org.jspecify.annotations.NullMarked;
