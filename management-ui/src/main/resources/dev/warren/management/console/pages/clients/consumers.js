import { limitedTo, List } from '../../components/list.js';
import { Card, Page } from '../../components/page.js';
import { numberColumn, Table } from '../../components/table.js';
import { State, To } from '../../components/values.js';
import { path } from '../../core/api.js';
import { count, duration, time } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { route } from '../../core/router.js';
import { html } from '../../core/view.js';

export const prefetch = (limit) => (limit ? count(limit) : 'no limit');

export const consumerColumns = [
  { label: 'Consumer', key: 'consumer_tag', class: 'name' },
  { label: 'Queue', key: 'queue.name', show: (name, { queue }) => html`<${To} at=${['queues', queue.vhost, name]} />` },
  { label: 'Channel', key: 'channel_details.name', show: (name) => name && html`<${To} at=${['channels', name]} />` },
  { label: 'User', key: 'channel_details.user' },
  { label: 'State', key: 'activity_status', show: (state) => html`<${State} value=${state} />` },
  { label: 'Acks', key: 'ack_required', class: 'muted', show: (required) => (required ? 'manual' : 'automatic') },
  numberColumn('Prefetch', 'prefetch_count', prefetch),
];

const TIMEOUT_COLUMNS = [
  { label: 'Closed at', key: 'closed_at', show: time },
  { label: 'Queue', key: 'queue', show: (name, { vhost }) => html`<${To} at=${['queues', vhost, name]} />` },
  { label: 'Connection name', key: 'user_provided_name', class: 'name' },
  { label: 'Connection', key: 'connection_name', class: 'muted' },
  { label: 'Consumer', key: 'consumer_tag' },
  { label: 'User', key: 'user' },
  numberColumn('Timeout', 'timeout', duration),
];

/** The consumers that held a delivery for too long, in all virtual hosts, in one, or on one queue. */
export function TimedOut({ vhost, queue }) {
  const { data = [] } = useResource(vhost ? path`consumer-timeouts/${vhost}` : 'consumer-timeouts');
  const rows = data.filter((row) => queue === undefined || row.queue === queue);
  return rows.length > 0 && html`<${Card} title="Closed by their timeout"><${Table} columns=${TIMEOUT_COLUMNS} rows=${rows} /><//>`;
}

export const Consumers = () => html`
  <${Page} title="Consumers">
    <${List} source="consumers" noun="consumers" byVhost columns=${consumerColumns} limited=${limitedTo.seenVhosts()} hint="A client that subscribes to a queue appears here." />
    <${TimedOut} vhost=${route.use().query.vhost} />
  <//>`;
