import { refresh } from '../core/resource.js';
import { store } from '../core/store.js';
import { html } from '../core/view.js';

const toasts = store([]);

export function toast(message, tone = 'good') {
  const entry = { message, tone };
  toasts.set([...toasts.get().slice(-2), entry]);
  setTimeout(() => toasts.set(toasts.get().filter((other) => other !== entry)), tone === 'good' ? 4000 : 10_000);
}

/** Reports on a change that needed no question. */
export const report = (request, done) =>
  request.then(() => done && toast(done), (error) => toast(error.message, 'bad')).then(refresh);

export const Toasts = () => html`
  <div class="toasts" role="status">${toasts.use().map(({ message, tone }) => html`<div class="notice ${tone}">${message}</div>`)}</div>`;
