/** The keys that policies set on queues, each with a hint at its value. */
export const POLICY_KEYS = {
  'dead-letter-exchange': 'exchange',
  'dead-letter-routing-key': 'routing key',
  'delivery-limit': 'failed deliveries',
  'retry-backoff': 'milliseconds',
  'retry-backoff-max': 'milliseconds',
  'message-ttl': 'milliseconds',
  expires: 'milliseconds',
  'max-length': 'messages',
  'max-length-bytes': 'bytes',
  overflow: 'drop-head, reject-publish or reject-publish-dlx',
  'max-message-size': 'bytes',
  'max-prefetch': 'messages',
  'consumer-timeout': 'milliseconds',
};

export const ARGUMENT_KEYS = {
  ...Object.fromEntries(Object.entries(POLICY_KEYS).map(([key, hint]) => [`x-${key}`, hint])),
  'x-max-priority': '0 to 255',
  'x-single-active-consumer': 'true',
};
