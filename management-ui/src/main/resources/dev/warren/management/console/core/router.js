// All that a page shows is in the address, so every view can be linked to.
import { withQuery } from './api.js';
import { store } from './store.js';

function decode(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function parse() {
  const [base, ...query] = location.hash.replace(/^#\/?/, '').split('?');
  return {
    base,
    segments: base.split('/').filter(Boolean).map(decode),
    query: Object.fromEntries(new URLSearchParams(query.join('?'))),
  };
}

export const route = store(parse());
addEventListener('hashchange', () => route.set(parse()));

export const link = (...segments) => `#/${segments.map(encodeURIComponent).join('/')}`;

export function go(href) {
  location.hash = href;
}

/** Changes parameters without adding to the history. An empty value removes one. */
export function setQuery(changes) {
  const { base, query } = route.get();
  history.replaceState(null, '', withQuery(`#/${base}`, { ...query, ...changes }));
  route.set(parse());
}

/** The `:name` parts of a pattern such as `queues/:vhost/:name/:tab?`, or null if it does not fit. */
export function match(pattern, segments) {
  const parts = pattern.split('/').filter(Boolean);
  const found = {};
  const fits = segments.length <= parts.length && parts.every((part, i) => {
    if (!part.startsWith(':')) return part === segments[i];
    found[part.replace(/[:?]/g, '')] = segments[i];
    return i < segments.length || part.endsWith('?');
  });
  return fits ? found : null;
}
