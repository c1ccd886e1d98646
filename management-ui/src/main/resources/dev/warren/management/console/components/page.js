import { visible } from '../core/format.js';
import { html, useEffect } from '../core/view.js';

/** `parent` is the [label, href] of the list that this page belongs to. */
export function Page({ title, parent, about, badges, actions, children }) {
  useEffect(() => {
    document.title = `${visible(title)} · Warren`;
  }, [title]);
  return html`
    <header class="page-head">
      <div>
        ${parent && html`<a class="parent" href=${parent[1]}>‹ ${parent[0]}</a>`}
        <div class="title"><h1>${visible(title)}</h1>${badges}</div>
        ${about && html`<p class="muted">${about}</p>`}
      </div>
      <div class="actions">${actions}</div>
    </header>
    ${children}`;
}

export const Card = ({ title, actions, children }) => html`
  <section class="card">
    ${title && html`<header><h2>${title}</h2><div class="actions">${actions}</div></header>`}
    ${children}
  </section>`;

/** `tabs` maps each tab's last path segment to its label; the first one has an empty segment. */
export const Tabs = ({ base, current = '', tabs }) => html`
  <nav class="tabs" aria-label="Sections">
    ${Object.entries(tabs).map(([tab, label]) => html`
      <a href=${tab ? `${base}/${tab}` : base} aria-current=${tab === current ? 'page' : undefined}>${label}</a>`)}
  </nav>`;

export const Button = ({ kind, children, ...rest }) => html`<button type="button" class=${kind} ...${rest}>${children}</button>`;
