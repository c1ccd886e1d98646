import { api } from '../../core/api.js';
import { useState } from '../../core/view.js';

/** The ids of a queue's ticked messages. They stay ticked through searches, pages and reloads. */
export function useTicked(at) {
  const key = `warren.ticked.${at}`;
  const [ids, setIds] = useState(() => JSON.parse(sessionStorage.getItem(key)) ?? []);
  return [ids, (next) => {
    sessionStorage.setItem(key, JSON.stringify(next));
    setIds(next);
  }];
}

/**
 * Counts what a selection includes, a stretch of the queue at a time, until `signal` stops it.
 * A job that is given the answer's `until` leaves out whatever has arrived since.
 */
export async function countMessages(at, selection, signal) {
  let sum = { count: 0, first: [] };
  do {
    const part = await api.post(`${at}/messages/preview`, { ...selection, after: sum.next, until: sum.until });
    sum = { ...part, count: sum.count + part.count, first: sum.first.length ? sum.first : part.first };
  } while (sum.next && !signal.aborted);
  return sum;
}
