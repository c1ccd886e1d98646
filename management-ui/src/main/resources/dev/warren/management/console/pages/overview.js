import { Chart, MESSAGE_RATES } from '../components/chart.js';
import { limitedTo } from '../components/list.js';
import { Card, Page } from '../components/page.js';
import { Empty, Loaded, Notice } from '../components/states.js';
import { Table } from '../components/table.js';
import { Figures } from '../components/values.js';
import { withQuery } from '../core/api.js';
import { count, rate, total } from '../core/format.js';
import { useResource } from '../core/resource.js';
import { can } from '../core/session.js';
import { html } from '../core/view.js';
import { NodeTable, troubleOf } from './cluster.js';
import { QUEUE_FIELDS, queueColumns, queueKey } from './queues/queues.js';

const DEEPEST = withQuery('queues', { page: 1, page_size: 6, sort: 'backlog', sort_reverse: true, columns: QUEUE_FIELDS.join() });

function DeepestQueues({ partial }) {
  const queues = useResource(DEEPEST, { every: 5000 });
  return html`
    <${Card} title="Deepest queues" actions=${html`<a href="#/queues?sort=messages_ready&desc=1">All queues</a>`}>
      <${Loaded} resource=${queues}>${({ items }) => html`
        <${Table} columns=${queueColumns} rows=${items.filter(({ backlog }) => backlog > 0)} rowKey=${queueKey}
          empty=${html`<${Empty} title=${partial ? 'No message is waiting in the queues that answered' : 'No message is waiting'}>
            ${limitedTo.seenVhosts() || 'Queues that build a backlog appear here.'}
          <//>`} />`}
      <//>
    <//>`;
}

export function Overview({ overview, history }) {
  const nodes = useResource(can.monitor() ? 'nodes' : null).data;
  const { product_version: version, node } = overview.data ?? {};
  return html`
    <${Page} title="Overview" about=${node && `Warren ${version}, seen from ${node}`}>
      ${nodes?.flatMap(troubleOf).map((trouble) => html`<${Notice}>${trouble}<//>`)}
      <${Loaded} resource=${overview}>${({ queue_totals: queued, message_stats: stats, object_totals: totals }) => html`
        <${Figures} of=${{
          Ready: total(queued?.messages_ready ?? 0, queued?.partial),
          Unacknowledged: total(queued?.messages_unacknowledged ?? 0, queued?.partial),
          Published: rate(stats?.publish_details?.rate ?? 0),
          Delivered: rate(stats?.deliver_get_details?.rate ?? 0),
          Consumers: count(totals?.consumers),
        }} />
        <div class="columns">
          <${Chart} title="Message rates" history=${history} series=${MESSAGE_RATES} format=${rate} />
          <${Chart} title="Queued messages" history=${history} format=${count}
            series=${{ Ready: 'queue_totals.messages_ready', Unacknowledged: 'queue_totals.messages_unacknowledged' }} />
        </div>
        <${DeepestQueues} partial=${queued?.partial} />
        ${nodes && html`<${Card} title="Nodes" actions=${html`<a href="#/cluster">Cluster</a>`}><${NodeTable} nodes=${nodes} /><//>`}`}
      <//>
    <//>`;
}
