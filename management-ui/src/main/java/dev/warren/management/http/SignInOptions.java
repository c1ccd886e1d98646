package dev.warren.management.http;

import dev.warren.auth.oauth2.OpenIdClient;
import java.util.List;

/**
 * The ways to log in over HTTP.
 *
 * @param providers those that the console offers
 * @param offersPassword whether the console shows its form for a name and password
 * @param takesPasswords whether HTTP takes them at all
 */
public record SignInOptions(
    List<OpenIdClient> providers, boolean offersPassword, boolean takesPasswords) {}
