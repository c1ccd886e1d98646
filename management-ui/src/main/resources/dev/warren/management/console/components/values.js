import { text, visible } from '../core/format.js';
import { link } from '../core/router.js';
import { html } from '../core/view.js';

export const Badge = ({ tone = '', title, children }) => html`<span class="badge ${tone}" title=${title}>${visible(children)}</span>`;

const TONES = { running: 'good', up: 'good', following: 'good', done: 'good', single_active: 'good', down: 'bad', failed: 'bad', blocked: 'bad', retrying: 'bad', stalled: 'bad', finished: 'good' };

export const toneOf = (state) => TONES[state] ?? 'warn';

export const State = ({ value }) => html`<span class="state ${toneOf(value)}">${value?.replaceAll('_', ' ')}</span>`;

export const None = ({ children = '–' }) => html`<span class="muted">${children}</span>`;

/** Arguments, headers or a definition, on as few lines as they need. */
export function Pairs({ of }) {
  const entries = Object.entries(of ?? {});
  if (!entries.length) return html`<${None} />`;
  return html`<span class="pairs">${entries.map(([key, value]) => html`<code><i>${visible(key)}</i> ${visible(text(value))}</code>`)}</span>`;
}

/** Labelled values; those without one are left out. */
export const Facts = ({ of }) => html`
  <dl class="facts">
    ${Object.entries(of).filter(([, value]) => (value ?? '') !== '').map(([label, value]) => html`<dt>${label}</dt><dd>${visible(value)}</dd>`)}
  </dl>`;

export const Figures = ({ of }) => html`
  <div class="figures">
    ${Object.entries(of).map(([label, value]) => html`<div><span>${label}</span><strong>${value}</strong></div>`)}
  </div>`;

export const To = ({ at }) => html`<a href=${link(...at)}>${visible(at.at(-1))}</a>`;

/** The API's name for an exchange: the default one has none of its own. */
export const exchangeName = (name) => name || 'amq.default';
