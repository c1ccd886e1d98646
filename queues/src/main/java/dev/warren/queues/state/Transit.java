package dev.warren.queues.state;

/**
 * What a feed's batch says of the messages that pass from its queues to others.
 *
 * @param arrived whether the letters that were on their way when the watch began have arrived
 * @param relayed whether the shard has sent on, since then, a letter that a queue refused
 * @param missed whether a message may have passed through a queue, since the last batch, without
 *     the standby getting it there
 */
public record Transit(boolean arrived, boolean relayed, boolean missed) {}
