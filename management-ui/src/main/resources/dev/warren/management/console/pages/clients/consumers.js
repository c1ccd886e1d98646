import { limitedTo, List } from '../../components/list.js';
import { Page } from '../../components/page.js';
import { numberColumn } from '../../components/table.js';
import { State, To } from '../../components/values.js';
import { count } from '../../core/format.js';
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

export const Consumers = () => html`
  <${Page} title="Consumers">
    <${List} source="consumers" noun="consumers" byVhost columns=${consumerColumns} limited=${limitedTo.seenVhosts()} hint="A client that subscribes to a queue appears here." />
  <//>`;
