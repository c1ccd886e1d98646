import { refresh } from '../core/resource.js';
import { html } from '../core/view.js';
import { Button } from './page.js';

export const Empty = ({ title, children }) => html`
  <div class="empty"><strong>${title}</strong>${children && html`<p>${children}</p>`}</div>`;

export const Notice = ({ tone = 'bad', children }) => html`
  <div class="notice ${tone}" role=${tone === 'bad' ? 'alert' : 'status'}>${children}</div>`;

function Failure({ error }) {
  if (error.status === 404) {
    return html`<${Empty} title="Not found">It has been deleted or closed, or the link is wrong.<//>`;
  }
  if (error.status === 401 || error.status === 403) {
    return html`<${Empty} title="You may not see this">${error.message}. An administrator can give you the tag or permission.<//>`;
  }
  return html`<${Empty} title="This could not be loaded">${error.message}<br /><${Button} onClick=${refresh}>Try again<//><//>`;
}

/** Calls its child with the data of a resource, or shows why there is none. */
export function Loaded({ resource: { data, error }, children }) {
  if (data === undefined) {
    return error ? html`<${Failure} error=${error} />` : html`<div class="empty loading" role="status">Loading…</div>`;
  }
  // The shell already says when the node is out of reach.
  return html`
    ${error?.status && html`<${Notice} tone="warn">This may be out of date: ${error.message}<//>`}
    ${children(data)}`;
}
