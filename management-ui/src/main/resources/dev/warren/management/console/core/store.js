import { useLayoutEffect, useState } from './view.js';

/** A value shared across the console. `use()` renders a component again when it changes. */
export function store(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      listeners.forEach((listener) => listener({}));
    },
    use() {
      const [, rerender] = useState();
      useLayoutEffect(() => {
        listeners.add(rerender);
        return () => listeners.delete(rerender);
      }, []);
      return value;
    },
  };
}
