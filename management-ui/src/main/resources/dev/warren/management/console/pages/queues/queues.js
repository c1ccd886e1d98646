import { nameField, vhostField } from '../../components/field.js';
import { openForm } from '../../components/form.js';
import { limitedTo, List } from '../../components/list.js';
import { Button, Page } from '../../components/page.js';
import { numberColumn } from '../../components/table.js';
import { Badge, None, To } from '../../components/values.js';
import { create, path } from '../../core/api.js';
import { count, duration, rate } from '../../core/format.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';
import { ARGUMENT_KEYS, deduplicates, isKeyed, isStream, STREAM_ARGUMENT_KEYS } from './settings.js';

export const QUEUE_FIELDS = [
  'name', 'vhost', 'type', 'state', 'messages', 'messages_ready', 'messages_unacknowledged', 'head_message_age_ms', 'consumers',
  'backlog', 'waiting', 'missed', 'arguments', 'effective_policy_definition', 'replicas', 'message_stats.publish_details.rate', 'message_stats.deliver_get_details.rate',
];

export const queueKey = ({ vhost, name }) => link(vhost, name);

export const StateBadge = ({ state }) => state && state !== 'running' && html`<${Badge} tone=${state === 'paused' ? 'warn' : 'bad'}>${state}<//>`;

const Troubles = ({ queue: { state, waiting, missed } }) => html`
  <${StateBadge} state=${state} />
  ${waiting && html` <${Badge} tone="warn" title=${waiting.text}>${waiting.in_order ? 'held up' : 'retrying'}<//>`}
  ${missed > 0 && html` <${Badge} tone="bad" title="Retention removed records that a named consumer had not read">${count(missed)} missed<//>`}`;

function Replicas({ replicas = [] }) {
  if (!replicas.length) return html`<${None} />`;
  const offline = replicas.filter(({ online }) => !online).length;
  const lag = Math.max(...replicas.map((replica) => replica.lag ?? 0));
  const title = replicas.map(({ node, leader, online }) => `${node}${leader ? ' (leader)' : ''}${online ? '' : ' (offline)'}`).join(', ');
  return html`
    <span class="replicas" title=${title} role="img" aria-label=${title}>
      ${replicas.map((replica) => html`<i class=${replica.online ? 'good' : 'bad'} />`)}
    </span>
    ${offline ? html`<${Badge} tone="bad">${offline} offline<//>` : lag > 0 && html`<${None}>${count(lag)} behind<//>`}`;
}

export const Features = ({ queue }) => html`
  ${isKeyed(queue) && html`<${Badge} title="${isStream(queue) ? 'Keeps the newest record of each' : 'Ordered by'} ${queue.arguments['x-key-header']}">keyed<//>`}
  ${' '}${deduplicates(queue) && html`<${Badge} title="Drops a repeated message_id">dedup<//>`}`;

const ready = (amount, queue) => (isStream(queue)
  ? html`<span class="muted" title="Reading a stream does not empty it">${count(amount)} kept</span>${queue.backlog > 0 && `, lag ${count(queue.backlog)}`}`
  : html`<span class=${amount ? undefined : 'muted'}>${count(amount)}</span>`);

const consumers = (amount, queue) => (amount === 0 && queue.messages_ready > 0 && !isStream(queue)
  ? html`<${Badge} tone="warn" title="Messages are waiting, and nothing consumes them">none<//>`
  : html`<span class=${amount ? undefined : 'muted'}>${count(amount)}</span>`);

export const queueColumns = [
  { label: 'Queue', key: 'name', class: 'name', show: (name, queue) => html`<${To} at=${['queues', queue.vhost, name]} /> <${Troubles} queue=${queue} />` },
  { label: 'Vhost', key: 'vhost', class: 'muted' },
  { label: 'Type', key: 'type', class: 'tight muted', show: (type, queue) => html`${type} <${Features} queue=${queue} />` },
  { label: 'Ready', key: 'messages_ready', numeric: true, show: ready },
  numberColumn('Unacked', 'messages_unacknowledged', count),
  numberColumn('Oldest', 'head_message_age_ms', duration),
  { label: 'Consumers', key: 'consumers', numeric: true, show: consumers },
  numberColumn('In', 'message_stats.publish_details.rate', rate),
  numberColumn('Out', 'message_stats.deliver_get_details.rate', rate),
  { label: 'Replicas', class: 'tight', show: ({ replicas }) => html`<${Replicas} replicas=${replicas} />` },
];

const DEFAULT_TYPE = 'default of the virtual host';
const ARGUMENTS = { name: 'settings', label: 'Arguments', type: 'pairs', hint: 'Clients that declare the queue must give the same arguments. A policy needs no change to them.' };
const isClassic = ({ type }) => type === 'classic';

const declare = () => openForm({
  title: 'New queue',
  fields: [
    nameField(),
    vhostField(),
    { name: 'type', label: 'Type', options: [DEFAULT_TYPE, 'classic', 'quorum', 'stream'] },
    { name: 'durable', label: 'Durable', type: 'checkbox', value: true, hint: 'survives a restart', when: isClassic },
    { name: 'auto_delete', label: 'Auto-delete', type: 'checkbox', hint: 'goes with its last consumer', when: isClassic },
    { ...ARGUMENTS, keys: ARGUMENT_KEYS, when: (values) => !isStream(values) },
    { ...ARGUMENTS, keys: STREAM_ARGUMENT_KEYS, when: isStream },
  ],
  action: 'Create', done: 'Queue created',
  async submit({ vhost, name, type, settings, durable = true, auto_delete = false }) {
    const typed = type === DEFAULT_TYPE ? settings : { ...settings, 'x-queue-type': type };
    await create(path`queues/${vhost}/${name}`, { durable, auto_delete, arguments: typed });
    go(link('queues', vhost, name));
  },
});

export const Queues = () => html`
  <${Page} title="Queues" actions=${can.change() && html`<${Button} kind="primary" onClick=${declare}>New queue<//>`}>
    <${List} source="queues" noun="queues" paged byVhost fields=${QUEUE_FIELDS} columns=${queueColumns} rowKey=${queueKey} limited=${limitedTo.seenVhosts()}
      hint="A queue keeps messages until a consumer takes them. Clients declare their own, or you can create one here." />
  <//>`;
