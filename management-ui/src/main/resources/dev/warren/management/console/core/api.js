import { store } from './store.js';

/** Who is signed in: undefined until known, null for nobody. */
export const user = store(undefined);

/** Why the user was signed out, for the sign-in page. */
export const signedOutBecause = store();

/** Whether the node's last answer said that it has lost the majority of its cluster. */
export const majorityLost = store(false);

/** What recent answers left out, as {route, missing, at}. */
export const partialAnswers = store([]);

const PARTIAL_MILLIS = 15_000;

function noteGaps(route, headers) {
  const lost = headers.get('X-Warren-Majority') === 'lost';
  if (lost !== majorityLost.get()) majorityLost.set(lost);
  const missing = headers.get('X-Warren-Partial');
  const others = partialAnswers.get().filter((answer) => answer.route !== route && answer.at > Date.now() - PARTIAL_MILLIS);
  if (missing || others.length < partialAnswers.get().length) partialAnswers.set(missing ? [...others, { route, missing, at: Date.now() }] : others);
}

/** A template tag that encodes each name: path`queues/${vhost}/${name}`. */
export const path = (parts, ...names) => String.raw({ raw: parts }, ...names.map(encodeURIComponent));

/** Appends the parameters that have a value. */
export function withQuery(base, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? '') !== '');
  return given.length ? `${base}?${given.map(([key, value]) => path`${key}=${value}`).join('&')}` : base;
}

/** Sends a string as it is, anything else as JSON. Resolves to the answer's text. */
export async function send(method, route, body) {
  // A browser resolves such a segment, and the request would hit some other object.
  if (/(^|\/)\.\.?(\/|\?|$)/.test(route)) {
    throw new Error('A browser cannot address the names "." and "..". Use an AMQP client.');
  }
  const response = await fetch(`api/${route}`, {
    method,
    cache: 'no-store',
    headers: { 'X-Requested-With': 'warren', 'Content-Type': 'application/json' },
    body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error('This node does not answer. It may be restarting, or the network may be down.');
  });
  const text = await response.text();
  if (response.ok) {
    noteGaps(route, response.headers);
    return text;
  }
  // 401 also means "not allowed", so only whoami can tell that the session has ended.
  const reason = reasonIn(text) ?? `HTTP ${response.status}`;
  if (response.status === 401 && route === 'whoami') {
    if (user.get()) signedOutBecause.set(reason);
    user.set(null);
  } else if (response.status === 401 && !route.startsWith('login')) await send('GET', 'whoami').catch(() => {});
  throw Object.assign(new Error(reason), { status: response.status, text });
}

function reasonIn(text) {
  try {
    const { message, reason, error } = JSON.parse(text);
    return message ?? reason ?? error;
  } catch {
    return undefined;
  }
}

/** Keeps the digits of whole numbers that a double would round, such as ids in headers. */
export const parseExactly = (text) =>
  JSON.parse(text, (key, value, context) =>
    Math.abs(typeof value === 'number' && value) > Number.MAX_SAFE_INTEGER && context
      ? JSON.rawJSON(context.source)
      : value);

const call = (method) => async (route, body) => parseExactly((await send(method, route, body)) || 'null');

export const api = { get: call('GET'), put: call('PUT'), post: call('POST'), patch: call('PATCH'), delete: call('DELETE') };

/** A PUT for forms that say "new": it must not replace what exists. */
export async function create(route, body) {
  const exists = await api.get(route).then(() => true, (error) => {
    if (error.status !== 404) throw error;
  });
  if (exists) throw new Error('That name is taken.');
  return api.put(route, body);
}
