import { Chart, useHistory } from '../../components/chart.js';
import { ask } from '../../components/form.js';
import { limitedTo, List } from '../../components/list.js';
import { Button, Card, Page } from '../../components/page.js';
import { Empty, Loaded } from '../../components/states.js';
import { numberColumn, Table } from '../../components/table.js';
import { Badge, Facts, Pairs, State } from '../../components/values.js';
import { api, path, user } from '../../core/api.js';
import { bytes, count, named, plural, time } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';
import { channelColumns } from './channels.js';
import { Sessions } from './sessions.js';

const throughput = (value) => `${bytes(value ?? 0)}/s`;

const isAmqp10 = ({ protocol }) => protocol === 'AMQP 1-0';

const COLUMNS = [
  { label: 'Connection', key: 'name', class: 'name', show: (name, row) => html`
    <a href=${link('connections', name)}>${row.user_provided_name ?? name}</a> ${row.ssl && html`<${Badge}>TLS<//>`} ${isAmqp10(row) && html`<${Badge}>AMQP 1.0<//>`}
    ${row.user_provided_name && html`<small>${name}</small>`}` },
  { label: 'User', key: 'user' },
  { label: 'Vhost', key: 'vhost', class: 'muted' },
  { label: 'Node', key: 'node', class: 'muted' },
  { label: 'State', key: 'state', show: (state) => html`<${State} value=${state} />` },
  numberColumn('Channels', 'channels', count),
  numberColumn('From client', 'recv_oct_details.rate', throughput),
  numberColumn('To client', 'send_oct_details.rate', throughput),
];

export const Connections = () => html`
  <${Page} title="Connections">
    <${List} source="connections" noun="connections" paged columns=${COLUMNS} rowKey=${({ name }) => name} limited=${limitedTo.own()} hint="Clients appear here as soon as they connect." />
  <//>`;

export function Connection({ name }) {
  const at = path`connections/${name}`;
  const resource = useResource(at, { every: 2000 });
  const channels = useResource(`${at}/channels`);
  const { data } = resource;
  const history = useHistory(data);
  const close = () => ask({
    title: named`Close ${data.user_provided_name ?? name}?`,
    load: () => api.get(`${at}/channels`),
    about: (open) => `It has ${plural(open.length, 'channel')} of the user ${data.user}, with ${plural(open.reduce((sum, channel) => sum + channel.messages_unacknowledged, 0), 'unacknowledged message')}. `
      + 'Those go back to their queues. Most clients connect again by themselves.',
    action: 'Close connection', done: 'Connection closed', submit: () => api.delete(at).then(() => go(link('connections'))),
  });
  return html`
    <${Page} title=${data?.user_provided_name ?? name} parent=${['Connections', link('connections')]} badges=${data && html`<${State} value=${data.state} />`}
      actions=${data && (can.administer() || (can.change() && data.user === user.get().name)) && html`<${Button} kind="danger" onClick=${close}>Close connection<//>`}>
      <${Loaded} resource=${resource}>${(connection) => html`
        <div class="columns">
          <${Card} title="Details">
            <${Facts} of=${{
              Address: name, Protocol: connection.protocol, User: connection.user, 'Virtual host': connection.vhost, Node: connection.node, Since: time(connection.connected_at),
              Login: connection.auth_mechanism, TLS: connection.ssl ? connection.ssl_protocol ?? 'yes' : 'no', Certificate: connection.peer_cert_subject,
              Heartbeat: connection.timeout ? `${connection.timeout} s` : 'off',
              Client: html`<${Pairs} of=${Object.fromEntries(Object.entries(connection.client_properties ?? {}).filter(([key]) => key !== 'capabilities'))} />`,
            }} />
          <//>
          <${Chart} title="Traffic" history=${history} format=${throughput} series=${{ 'From client': 'recv_oct_details.rate', 'To client': 'send_oct_details.rate' }} />
        </div>
                ${isAmqp10(connection) ? html`<${Sessions} at=${at} vhost=${connection.vhost} />` : html`
          <${Card} title="Channels">
            <${Loaded} resource=${channels}>${(rows) => html`<${Table} columns=${channelColumns} rows=${rows} empty=${html`<${Empty} title="No open channels" />`} />`}<//>
          <//>`}`}
      <//>
    <//>`;
}
