// The sessions of an AMQP 1.0 connection, and their links.
import { Card } from '../../components/page.js';
import { Empty, Loaded } from '../../components/states.js';
import { numberColumn, Table } from '../../components/table.js';
import { count, visible } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { link } from '../../core/router.js';
import { html } from '../../core/view.js';

const SESSIONS = [
  { label: 'Session', key: 'channel_number' },
  numberColumn('Publishing links', 'incoming_links.length', count),
  numberColumn('Consuming links', 'outgoing_links.length', count),
  numberColumn('Unsettled deliveries', 'outgoing_unsettled_deliveries', count),
  numberColumn('Broker’s window', 'incoming_window', count),
  numberColumn('Client’s window', 'remote_incoming_window', count),
];

const linkColumns = (...own) => [
  { label: 'Session', key: 'session' },
  { label: 'Link', key: 'link_name', class: 'name' },
  ...own,
  numberColumn('Delivery count', 'delivery_count', count),
  numberColumn('Credit', 'credit', count),
];

const PUBLISHING = linkColumns(
  { label: 'Target', key: 'target_address', show: (address) => (address === null ? 'Named by each message' : visible(address)) },
  { label: 'Sends', key: 'snd_settle_mode' },
  numberColumn('Unconfirmed', 'unconfirmed_messages', count),
);

const consuming = (vhost) => linkColumns(
  { label: 'Source', key: 'source_address', show: (address, { queue_name: queue }) => (
    queue ? html`<a href=${link('queues', vhost, queue)}>${visible(address ?? queue)}</a>` : visible(address)) },
  { label: 'Receives', key: 'send_settled', show: (settled) => (settled ? 'settled' : 'unsettled') },
  { label: 'Filters', key: 'filter', show: (filters) => filters.map(({ name, value }) => html`<small>${visible(`${name}: ${value}`)}</small>`) },
);

const linksOf = (sessions, key) => sessions.flatMap((session) => session[key].map((each) => ({ ...each, session: session.channel_number })));

const listed = (title, columns, rows) => html`
  <${Card} title=${title}><${Table} columns=${columns} rows=${rows} empty=${html`<${Empty} title=${`No ${title.toLowerCase()}`} />`} /><//>`;

export function Sessions({ at, vhost }) {
  const resource = useResource(`${at}/sessions`, { every: 2000 });
  return html`
    <${Loaded} resource=${resource}>${(sessions) => html`
      ${listed('Sessions', SESSIONS, sessions)}
      ${listed('Publishing links', PUBLISHING, linksOf(sessions, 'incoming_links'))}
      ${listed('Consuming links', consuming(vhost), linksOf(sessions, 'outgoing_links'))}`}
    <//>`;
}
