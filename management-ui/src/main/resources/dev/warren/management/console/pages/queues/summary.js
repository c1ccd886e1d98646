import { Chart, MESSAGE_RATES } from '../../components/chart.js';
import { Card } from '../../components/page.js';
import { Empty } from '../../components/states.js';
import { numberColumn, Table } from '../../components/table.js';
import { Facts, Pairs, State } from '../../components/values.js';
import { count, rate, visible } from '../../core/format.js';
import { link } from '../../core/router.js';
import { html } from '../../core/view.js';
import { isStream } from './settings.js';

const REPLICAS = [
  { label: 'Node', key: 'node', class: 'name' },
  { label: 'Role', key: 'leader', show: (leader) => (leader ? 'leader' : 'follower') },
  { label: 'State', key: 'online', show: (online) => html`<${State} value=${online ? 'up' : 'down'} />` },
  numberColumn('Entries behind', 'lag', count),
];

export const Summary = ({ queue, history }) => html`
  <div class="columns">
    <${Chart} title="Message rates" history=${history} series=${MESSAGE_RATES} format=${rate} />
    ${isStream(queue)
      ? html`<${Chart} title="Largest lag" history=${history} series=${{ Lag: 'backlog' }} format=${count} />`
      : html`<${Chart} title="Queued messages" history=${history} series=${{ Ready: 'messages_ready', Unacknowledged: 'messages_unacknowledged' }} format=${count} />`}
    <${Card} title="Details">
      <${Facts} of=${{
        Lifetime: [queue.durable ? 'durable' : 'transient', queue.exclusive && 'exclusive', queue.auto_delete && 'auto-delete'].filter(Boolean).join(', '),
        Node: queue.node,
        Arguments: html`<${Pairs} of=${queue.arguments} />`,
        Policy: queue.policy && html`<a href=${link('queues', queue.vhost, queue.name, 'policy')}>${visible(queue.policy)}</a>`,
        'Operator policy': queue.operator_policy,
        'In effect': html`<${Pairs} of=${queue.effective_settings} />`,
      }} />
    <//>
    <${Card} title="Replicas">
      <${Table} columns=${REPLICAS} rows=${queue.replicas ?? []} empty=${html`<${Empty} title="Not mirrored">This queue lives on one node.<//>`} />
    <//>
  </div>`;
