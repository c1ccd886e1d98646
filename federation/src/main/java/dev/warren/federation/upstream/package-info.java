/** Federation: exchanges and queues that a policy has fetch messages from upstreams. */
@NullMarked
package dev.warren.federation.upstream;

import org.jspecify.annotations.NullMarked;
