import { store } from './store.js';

/** Who is signed in: undefined until known, null for nobody. */
export const user = store(undefined);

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
  if (response.ok) return text;
  // 401 also means "not allowed", so only whoami can tell that the session has ended.
  if (response.status === 401 && route === 'whoami') user.set(null);
  else if (response.status === 401 && route !== 'login') await send('GET', 'whoami').catch(() => {});
  throw Object.assign(new Error(reasonIn(text) ?? `HTTP ${response.status}`), { status: response.status, text });
}

function reasonIn(text) {
  try {
    const { error, reason } = JSON.parse(text);
    return reason ?? error;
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

export const api = { get: call('GET'), put: call('PUT'), post: call('POST'), delete: call('DELETE') };

/** A PUT for forms that say "new": it must not replace what exists. */
export async function create(route, body) {
  const exists = await api.get(route).then(() => true, (error) => {
    if (error.status !== 404) throw error;
  });
  if (exists) throw new Error('That name is taken.');
  return api.put(route, body);
}
