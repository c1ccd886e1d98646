import { closeDialog, openDialog } from '../../components/dialog.js';
import { Button } from '../../components/page.js';
import { Notice } from '../../components/states.js';
import { report } from '../../components/toast.js';
import { exchangeName, Facts, Pairs } from '../../components/values.js';
import { api, withQuery } from '../../core/api.js';
import { download } from '../../core/download.js';
import { bytes, indented, readable, time } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { html } from '../../core/view.js';

// As much as a search reads.
const SHOWN_BYTES = 1024 * 1024;
const SHOWN_CHARACTERS = 2 * SHOWN_BYTES;

export const previewOf = (message) => (message.payload_encoding === 'base64' ? '(binary)' : readable(message.payload) || '(empty)');

export function deathOf({ properties }) {
  const reason = properties?.headers?.['x-death']?.[0]?.reason;
  return typeof reason === 'string' ? reason.replaceAll('_', ' ') : undefined;
}

export function parkedFor({ properties }) {
  const { 'x-parked-reason': reason, 'x-parked-by': by, 'x-parked-path': field, 'x-parked-error': error } = properties?.headers ?? {};
  if (typeof reason !== 'string') return undefined;
  if (reason === 'contract') return `contract ${by}, ${field}: ${error}`;
  return reason.replaceAll('_', ' ') + (by ? `, by ${by}` : '') + (error ? `: ${error}` : '');
}

const bodyOf = ({ payload, payload_encoding: encoding }) =>
  (encoding === 'base64' ? Uint8Array.from(atob(payload), (byte) => byte.charCodeAt(0)) : new TextEncoder().encode(payload));

function Message({ listed, routeFor }) {
  const isWhole = (message) => bodyOf(message).length >= message.payload_bytes;
  const same = (page) => page?.items.find(({ id }) => id === listed.id);
  const message = same(useResource(isWhole(listed) ? null : routeFor(SHOWN_BYTES), { every: 0 }).data) ?? listed;
  const { headers, ...properties } = message.properties ?? {};
  async function save() {
    const whole = isWhole(message) ? message : same(await api.get(routeFor(message.payload_bytes)));
    if (!whole) throw new Error('The message has left the queue.');
    if (!isWhole(whole)) throw new Error('The message is too large to download here.');
    download(`message-${message.id ?? message.offset}`, bodyOf(whole));
  }
  return html`
    <form class="wide">
      <h2>Message</h2>
      <${Facts} of=${{
        Key: message.key,
        Offset: message.offset,
        Published: time(message.published_at),
                Due: message.due_at && time(message.due_at),
        Exchange: exchangeName(message.exchange),
        'Routing key': message.routing_key,
        State: message.state,
        Deliveries: message.delivery_count,
        'Died in': message.origin_queue && [message.origin_queue, deathOf(message)].filter(Boolean).join(': '),
        'Parked for': parkedFor(message),
        Properties: html`<${Pairs} of=${properties} />`,
        Headers: html`<${Pairs} of=${headers} />`,
        Body: `${bytes(message.payload_bytes)}${message.payload_encoding === 'base64' ? ', shown as Base64' : ''}`,
      }} />
      <pre tabindex="0">${readable(indented(message.payload.slice(0, SHOWN_CHARACTERS)))}</pre>
      ${(!isWhole(message) || message.payload.length > SHOWN_CHARACTERS) && html`<${Notice} tone="warn">Only the start of the body is shown.<//>`}
      <footer class="actions">
        <${Button} onClick=${() => report(save())}>Download the body<//>
        <${Button} autofocus onClick=${closeDialog}>Close<//>
      </footer>
    </form>`;
}

/** The list holds only the start of a body. The rest is read from just `after` the message before. */
export const openMessage = (at, listed, after, search) => openDialog('Message', html`
  <${Message} listed=${listed} routeFor=${(truncate) => withQuery(`${at}/messages`, { after, search, limit: 1, truncate })} />`);

/** A key's record, which comes whole. */
export const openRecord = (record) => openDialog('Message', html`<${Message} listed=${record} />`);
