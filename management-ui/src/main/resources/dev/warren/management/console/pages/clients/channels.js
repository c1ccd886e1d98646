import { Chart, MESSAGE_RATES, useHistory } from '../../components/chart.js';
import { limitedTo, List } from '../../components/list.js';
import { Card, Page } from '../../components/page.js';
import { Empty, Loaded } from '../../components/states.js';
import { numberColumn, Table } from '../../components/table.js';
import { Facts, State, To } from '../../components/values.js';
import { path } from '../../core/api.js';
import { count, rate } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { link } from '../../core/router.js';
import { html } from '../../core/view.js';
import { consumerColumns, prefetch } from './consumers.js';

const modeOf = (channel) => (channel.confirm && 'confirms') || (channel.transactional && 'transactions') || 'plain';

export const channelColumns = [
  { label: 'Channel', key: 'name', class: 'name', show: (name) => html`<${To} at=${['channels', name]} />` },
  { label: 'User', key: 'user' },
  { label: 'Vhost', key: 'vhost', class: 'muted' },
  { label: 'Mode', class: 'muted', show: modeOf },
  numberColumn('Consumers', 'consumer_count', count),
  numberColumn('Prefetch', 'prefetch_count', prefetch),
  numberColumn('Unacked', 'messages_unacknowledged', count),
  numberColumn('Published', MESSAGE_RATES.Published, rate),
  numberColumn('Delivered', MESSAGE_RATES.Delivered, rate),
];

export const Channels = () => html`
  <${Page} title="Channels">
    <${List} source="channels" noun="channels" paged columns=${channelColumns} rowKey=${({ name }) => name} limited=${limitedTo.own()} hint="Clients open channels on their connections to publish and consume." />
  <//>`;

export function Channel({ name }) {
  const resource = useResource(path`channels/${name}`, { every: 2000 });
  const history = useHistory(resource.data);
  return html`
    <${Page} title=${name} parent=${['Channels', link('channels')]} badges=${resource.data && html`<${State} value=${resource.data.state} />`}>
      <${Loaded} resource=${resource}>${(channel) => html`
        <div class="columns">
          <${Card} title="Details">
            <${Facts} of=${{
              Connection: html`<${To} at=${['connections', channel.connection_details.name]} />`,
              User: channel.user, 'Virtual host': channel.vhost, Node: channel.node, Mode: modeOf(channel), Prefetch: prefetch(channel.prefetch_count),
              Unacknowledged: count(channel.messages_unacknowledged), Unconfirmed: count(channel.messages_unconfirmed),
            }} />
          <//>
          <${Chart} title="Message rates" history=${history} series=${MESSAGE_RATES} format=${rate} />
        </div>
        <${Card} title="Consumers">
          <${Table} columns=${consumerColumns} rows=${channel.consumer_details ?? []} empty=${html`<${Empty} title="No consumers on this channel" />`} />
        <//>`}
      <//>
    <//>`;
}
