const NONE = '–';
const format = (options) => new Intl.NumberFormat('en', options).format;
const orNone = (show) => (value) => (typeof value === 'number' ? show(value) : NONE);
const tenths = format({ maximumFractionDigits: 1 });

export const count = orNone(format({ maximumFractionDigits: 0 }));
/** A total that leaves something out is only a lower bound. */
export const total = (value, partial) => (partial ? `at least ${count(value ?? 0)}` : count(value));
export const compact = orNone(format({ notation: 'compact', maximumSignificantDigits: 3 }));
export const rate = orNone((value) => `${value < 100 ? tenths(value) : count(value)}/s`);
export const plural = (amount, noun) => `${typeof amount === 'number' ? count(amount) : 'an unknown number of'} ${noun}${amount === 1 ? '' : 's'}`;

export const bytes = orNone((value) => {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(value, 1)) / 10));
  return `${power ? tenths(value / 1024 ** power) : count(value)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
});

export const duration = orNone((millis) => {
  const seconds = Math.floor(Math.max(0, millis) / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (seconds < 60) return `${seconds} s`;
  if (minutes < 60) return `${minutes} min`;
  return hours < 24 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} d ${hours % 24} h`;
});

/** Local time. Swedish conventions write it as ISO 8601 does. */
export const time = orNone((millis) => new Date(millis).toLocaleString('sv'));

export const text = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

/** Marks the spaces that a page would swallow, so that a name does not look like its twin. */
export const visible = (name) => (typeof name !== 'string' ? name : name
  .replace(/^\s+|\s+$|\s{2,}|[^\S ]|[\u200b\u2060]/g, (spaces) => '␣'.repeat(spaces.length)));

/** A template tag for a sentence with names in it: named`Delete ${name}?`. */
export const named = (parts, ...names) => String.raw({ raw: parts }, ...names.map(visible));

/** The first few of many names, and how many more there are. */
export function some(names, most = 8) {
  const rest = names.length - most;
  return names.slice(0, most).map(visible).join(', ') + (rest > 0 ? ` and ${count(rest)} more` : '');
}

/** Such as "2 queues (a, b)". */
export const counted = (names, noun) => plural(names.length, noun) + (names.length ? ` (${some(names)})` : '');

/** Shows the characters that JSON escapes stand for, which is how the broker's search reads them. */
export const readable = (source) => source.replace(/\\(?:u(?!00[01])([\da-fA-F]{4})|(\/)|\\)/g,
  (escape, digits, slash) => (digits ? String.fromCharCode(parseInt(digits, 16)) : slash ?? escape));

export const shorten = (value, length) => (value.length > length ? `${value.slice(0, length - 1)}…` : value);

/** The value at a dotted path, such as `message_stats.publish_details.rate`. */
export const dig = (object, key) => key.split('.').reduce((value, part) => value?.[part], object);

/** Indents JSON token by token, so that numbers and key order stay as sent. Other text is left alone. */
export function indented(source) {
  try {
    JSON.parse(source);
  } catch {
    return source;
  }
  let depth = 0;
  const newline = () => `\n${'  '.repeat(Math.min(depth, 40))}`;
  return source.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if ('{[,'.includes(token)) return token + newline();
    if ('}]'.includes(token)) return newline() + token;
    return token === ':' ? ': ' : token.trim();
  });
}
