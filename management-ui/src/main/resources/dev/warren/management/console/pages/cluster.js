import { nameField } from '../components/field.js';
import { ask, openForm } from '../components/form.js';
import { Button, Card, Page } from '../components/page.js';
import { Loaded, Notice } from '../components/states.js';
import { numberColumn, Table } from '../components/table.js';
import { report } from '../components/toast.js';
import { Badge, None, State } from '../components/values.js';
import { api, path, withQuery } from '../core/api.js';
import { bytes, counted, duration, plural } from '../core/format.js';
import { useResource } from '../core/resource.js';
import { can } from '../core/session.js';
import { html } from '../core/view.js';

export const troubleOf = (node) => [
  !node.running && `${node.name} is down.`,
  node.mem_alarm && `${node.name} is short of memory, so publishers are blocked.`,
  node.disk_free_alarm && `${node.name} is short of disk space, so publishers are blocked.`,
].filter(Boolean);

function stateOf(node) {
  if (!node.running) return 'down';
  if (node.leaving) return 'leaving';
  return node.being_drained ? 'drained' : 'running';
}

const memory = ({ mem_used: used, mem_limit: limit }) => (used === undefined ? html`<${None} />` : html`
  <span class="gauge"><progress aria-label="Memory" max=${limit} value=${used} />${bytes(used)} <${None}>of ${bytes(limit)}<//></span>`);

export const NodeTable = ({ nodes, actions }) => html`
  <${Table} rows=${nodes} rowKey=${({ name }) => name} columns=${[
    { label: 'Node', key: 'name', class: 'name' },
    { label: 'State', show: (node) => html`<${State} value=${stateOf(node)} /> ${(node.mem_alarm || node.disk_free_alarm) && html`<${Badge} tone="bad">alarm<//>`}` },
    nodes.some(({ address }) => address) && { label: 'Address', key: 'address' },
    { label: 'Memory', show: memory },
    numberColumn('Free disk', 'disk_free', bytes),
    numberColumn('Up for', 'uptime', duration),
    actions && { class: 'row-actions', show: actions },
  ]} />`;

const add = () => openForm({
  title: 'Add a node',
  about: 'Start the node first, with the secret of this cluster. Queues are copied to it once it is admitted.',
  fields: [nameField(), { name: 'address', label: 'Cluster address', placeholder: 'host:port', required: true }],
  action: 'Add', done: 'Node added',
  submit: (node) => api.post('nodes', node),
});

const queuesOn = async (node) => (await api.get('queues?columns=name,members,leader')).filter(({ members }) => members?.includes(node));
const namesOf = (objects) => objects.map(({ name }) => name);

async function drainFacts(name) {
  const [nodes, queues, connections] = await Promise.all([api.get('nodes'), queuesOn(name), api.get('connections?columns=node')]);
  return {
    last: !nodes.some((other) => other.name !== name && stateOf(other) === 'running'),
    led: queues.filter(({ leader }) => leader === name),
    clients: connections.filter(({ node }) => node === name).length,
  };
}

const drain = ({ name }) => ask({
  title: `Drain ${name}?`,
  load: () => drainFacts(name),
  about: ({ last, led, clients }) => html`
    ${last && html`<${Notice}>This is the last node that serves clients. Once it is drained, no client can connect anywhere.<//>`}
    <p>It closes ${plural(clients, 'client connection')}, ready for maintenance.
      ${' '}It leads ${counted(namesOf(led), 'queue')}${led.length > 0 && !last && ', and hands over those that have a copy elsewhere'}.</p>`,
  action: 'Drain', done: 'Node drained',
  submit: (values, { last }) => api.put(withQuery(path`nodes/${name}/drain`, { force: last || undefined })),
});

const remove = ({ name, running }) => ask({
  title: `Remove ${name} from the cluster?`,
  load: () => queuesOn(name),
  about(queues) {
    const alone = running ? [] : queues.filter(({ members }) => members.length === 1);
    return html`
      <p>It holds ${counted(namesOf(queues), 'queue')}. Its copies move to the other nodes, and it stops being a member.</p>
      ${alone.length > 0 && html`<${Notice}>It is down, and has the only copy of ${counted(namesOf(alone), 'queue')}, whose messages cannot move.<//>`}`;
  },
  action: 'Remove', done: 'Removal started',
  submit: () => api.delete(path`nodes/${name}`),
});

const rename = (value) => openForm({
  title: 'Rename the cluster',
  about: 'Mesh peers know this site by its name, and federation names its queues at an upstream after it. Let those empty first: a new name gets new ones.',
  fields: [{ ...nameField(), value }], done: 'Cluster renamed',
  submit: (body) => api.put('cluster-name', body),
});

const nodeActions = (node) => html`
  ${node.being_drained
    ? html`<${Button} kind="quiet" onClick=${() => report(api.delete(path`nodes/${node.name}/drain`), 'Node back in service')}>Put back in service<//>`
    : html`<${Button} kind="quiet" onClick=${() => drain(node)}>Drain<//>`}
  <${Button} kind="quiet" onClick=${() => remove(node)}>Remove<//>`;

const listenerColumns = (listeners) => [
  { label: 'Node', key: 'name', class: 'name' },
  ...[...new Set(listeners.map(({ protocol }) => protocol))].sort().map((protocol) => ({
    label: protocol,
    show: ({ name }) => listeners.filter((one) => one.node === name && one.protocol === protocol).map((one) => `${one.ip_address}:${one.port}`).join(', '),
  })),
];

export function Cluster({ overview: { data: { cluster_name: name, listeners = [] } = {} } }) {
  const nodes = useResource('nodes');
  return html`
    <${Page} title="Cluster" about=${name} actions=${can.administer() && html`
      <${Button} onClick=${() => rename(name)}>Rename<//><${Button} kind="primary" onClick=${add}>Add a node<//>`}>
      <${Loaded} resource=${nodes}>${(all) => html`
        ${all.flatMap(troubleOf).map((trouble) => html`<${Notice}>${trouble}<//>`)}
        <${Card} title="Nodes"><${NodeTable} nodes=${all} actions=${can.administer() && (all.length > 1 || all[0].being_drained) && nodeActions} /><//>
        <${Card} title="Listeners"><${Table} columns=${listenerColumns(listeners)} rows=${all} /><//>`}
      <//>
    <//>`;
}
