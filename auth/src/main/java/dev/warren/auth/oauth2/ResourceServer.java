package dev.warren.auth.oauth2;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An audience that tokens may be for, and how their claims are read.
 *
 * @param type the type of the rich authorization details that count
 * @param scopeClaims the claims that hold scopes beside {@code scope}; a dot leads into an object
 * @param nameClaims tried in turn for the user's name, before {@code sub} and {@code client_id}
 */
public record ResourceServer(
    String id,
    boolean verifiesAudience,
    @Nullable String type,
    String scopePrefix,
    List<String> scopeClaims,
    Map<String, List<String>> scopeAliases,
    List<String> nameClaims,
    ProviderOptions provider) {}
