import { api } from './api.js';
import { store } from './store.js';
import { useEffect, useState } from './view.js';

const changes = store(0);

/** Has everything on the page load again, as after a change. */
export const refresh = () => changes.set(changes.get() + 1);

/**
 * Loads a route, and again `every` so many milliseconds (0: only on refresh) while the tab is
 * visible. A failure keeps the last data, unless the object is gone. A null route loads nothing.
 */
export function useResource(route, { every = 3000, load = api.get } = {}) {
  const [state, setState] = useState({});
  const change = changes.use();
  useEffect(() => {
    if (!route) return undefined;
    let timer;
    let current = true;
    async function poll(first) {
      const started = Date.now();
      if (first || !document.hidden) {
        const result = await load(route).then((data) => ({ data }), (error) => ({ error }));
        if (!current) return;
        const keep = (last) => last.route === route && result.error?.status !== 404;
        setState((last) => ({ data: keep(last) ? last.data : undefined, ...result, route }));
      }
      // A broker that is slow to answer is asked less often.
      if (every) timer = setTimeout(poll, Math.max(every, 4 * (Date.now() - started)), false);
    }
    poll(true);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [route, change, every]);
  if (!route) return {};
  return state.route === route ? state : { previous: state.data };
}

export const useVhostNames = () =>
  useResource('vhosts?columns=name', { every: 0 }).data?.map((vhost) => vhost.name) ?? [];
