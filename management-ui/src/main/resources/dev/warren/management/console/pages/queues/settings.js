/** The keys that policies set on queues, each with a hint at its value. */
export const POLICY_KEYS = {
  'dead-letter-exchange': 'exchange',
  'dead-letter-routing-key': 'routing key',
  'delivery-limit': 'failed deliveries',
  'retry-backoff': 'milliseconds',
  'retry-backoff-max': 'milliseconds',
  'delayed-retry-type': 'all, failed, returned or disabled',
  'delayed-retry-min': 'milliseconds',
  'delayed-retry-max': 'milliseconds',
  'message-ttl': 'milliseconds',
  expires: 'milliseconds',
  'max-length': 'messages',
  'max-length-bytes': 'bytes',
  overflow: 'drop-head, reject-publish or reject-publish-dlx',
  'max-message-size': 'bytes',
  'max-prefetch': 'messages',
  'consumer-timeout': 'milliseconds',
  'dedup-window': 'milliseconds',
  'max-age': 'for a stream, such as 30D or 12h',
  'initial-cluster-size': 'copies',
};

const only = (keys) => Object.fromEntries(keys.map((key) => [key, POLICY_KEYS[key]]));
const asArguments = (keys) => Object.fromEntries(keys.map((key) => [`x-${key}`, POLICY_KEYS[key]]));

export const OPERATOR_KEYS = only(['delivery-limit', 'delayed-retry-type', 'delayed-retry-min', 'delayed-retry-max', 'message-ttl', 'expires', 'max-length', 'max-length-bytes', 'overflow', 'max-message-size', 'max-prefetch']);

export const ARGUMENT_KEYS = {
  ...asArguments(Object.keys(POLICY_KEYS).filter((key) => key !== 'max-age')),
  'x-max-priority': '0 to 255',
  'x-single-active-consumer': 'true',
  'x-key-header': 'header to keep the order by',
};

export const STREAM_ARGUMENT_KEYS = {
  ...asArguments(['max-age', 'max-length-bytes', 'dedup-window', 'initial-cluster-size']),
  'x-key-header': 'header that holds the key',
};

export const isStream = ({ type }) => type === 'stream';

/** A delayed exchange shows its waiting messages as a queue does. */
export const isDelayed = ({ type }) => type === 'x-delayed-message';

export const isKeyed = (queue) => queue.arguments?.['x-key-header'] !== undefined;

export const deduplicates = (queue) => (queue.arguments?.['x-dedup-window'] ?? queue.effective_policy_definition?.['dedup-window']) > 0;
