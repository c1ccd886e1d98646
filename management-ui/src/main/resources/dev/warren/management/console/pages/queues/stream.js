import { ask, openForm } from '../../components/form.js';
import { Button, Card } from '../../components/page.js';
import { Empty, Loaded, Notice } from '../../components/states.js';
import { numberColumn, Table } from '../../components/table.js';
import { Badge, Facts, None } from '../../components/values.js';
import { api, path, user } from '../../core/api.js';
import { bytes, count, duration, named, plural, time, visible } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';
import { QueueJobs } from './jobs.js';
import { Keys } from './keys.js';
import { isKeyed } from './settings.js';
import { Summary } from './summary.js';

const millis = (local) => (local ? new Date(local).getTime() : undefined);

/** The field names a minute, and means all of it. */
const endOfMinute = (local) => (local ? millis(local) + 59_999 : undefined);

export const replay = (queue, at) => openForm({
  title: named`Replay ${queue.name}`,
  about: 'Copies the records that meet all of this into one queue. No other subscriber sees them.',
  fields: [
    { name: 'to', label: 'To queue', required: true, suggest: () => path`queues/${queue.vhost}` },
    { name: 'from_offset', label: 'From offset', type: 'number', half: true, placeholder: 'the first' },
    { name: 'to_offset', label: 'To offset', type: 'number', half: true, placeholder: 'the last' },
    { name: 'from_time', label: 'From time', type: 'datetime-local', half: true },
    { name: 'to_time', label: 'To time', type: 'datetime-local', half: true, hint: 'This minute is included.' },
    { name: 'routing_key', label: 'Routing key', placeholder: 'any', hint: 'A topic pattern, such as employee.*' },
    isKeyed(queue) && { name: 'key', label: 'Key', placeholder: 'any' },
    isKeyed(queue) && { name: 'snapshot', label: 'Snapshot', type: 'checkbox', hint: 'only the newest record of each key' },
  ],
  action: 'Replay', done: 'Replay started',
  submit: (given) => api.post(`${at}/replay`, {
    ...given, from_time: millis(given.from_time), to_time: endOfMinute(given.to_time), routing_key: given.routing_key || undefined, key: given.key || undefined,
  }),
});

function Shift({ from, values: { by, offset } }) {
  const ahead = Number(offset) - from;
  return by === 'an offset' && offset !== '' && ahead !== 0 && html`
    <${Notice} tone="warn">It will ${ahead > 0 ? 'skip' : 'repeat'} ${plural(Math.abs(ahead), 'offset')}: ${count(Math.min(from, offset))} to ${count(Math.max(from, offset) - 1)}.<//>`;
}

const move = (at, { name, next_offset: next }) => openForm({
  title: named`Move ${name}`,
  about: 'It goes on from there when it next subscribes, and so repeats or skips the records in between.',
  Preview: ({ values }) => html`<${Shift} from=${next} values=${values} />`,
  fields: [
    { name: 'by', label: 'To', options: ['an offset', 'a time'] },
    { name: 'offset', label: 'Next offset', type: 'number', required: true, value: next, when: ({ by }) => by === 'an offset' },
    { name: 'time', label: 'Time', type: 'datetime-local', required: true, when: ({ by }) => by === 'a time' },
  ],
  action: 'Move', done: 'Consumer moved',
  submit: (given) => api.put(at + path`/consumers/${name}`, { offset: given.offset, time: millis(given.time) }),
});

const reassign = (at, { name, user: owner }) => openForm({
  title: named`Reassign ${name}`,
  about: 'Only its owner may subscribe under this name. Its place stays where it is.',
  fields: [{ name: 'user', label: 'Owner', source: 'users', required: true, value: owner }],
  action: 'Reassign', done: 'Consumer reassigned', submit: (body) => api.put(at + path`/consumers/${name}`, body),
});

const forget = (at, { name, next_offset: next, lag }) => ask({
  title: named`Forget ${name}?`,
  about: `Its place at offset ${count(next)} is deleted, with ${plural(lag, 'record')} unread. If it subscribes again, it starts where its x-stream-offset says.`,
  action: 'Forget', done: 'Consumer forgotten', submit: () => api.delete(at + path`/consumers/${name}`),
});

const placeColumns = (at) => [
  { label: 'Name', key: 'name', class: 'name' },
  { label: 'State', key: 'attached', show: (attached) => html`<${Badge} tone=${attached ? 'good' : ''}>${attached ? 'attached' : 'away'}<//>` },
  { label: 'Owner', key: 'user', show: (owner) => visible(owner) ?? html`<${None}>the first to subscribe<//>` },
  numberColumn('Next offset', 'next_offset', count),
  numberColumn('Lag', 'lag', count),
  { label: 'Missed', key: 'missed', numeric: true, show: (missed) => (missed ? html`<${Badge} tone="bad">${count(missed)}<//>` : html`<${None}>0<//>`) },
  can.change() && {
    label: html`<span class="unseen">Actions</span>`,
    class: 'row-actions',
    show: (consumer) => !consumer.attached && (can.administer() || [null, user.get()?.name].includes(consumer.user)) && html`
      <${Button} kind="quiet" onClick=${() => move(at, consumer)}>Move<//>
      ${can.administer() && html`<${Button} kind="quiet" onClick=${() => reassign(at, consumer)}>Reassign<//>`}
      <${Button} kind="quiet" onClick=${() => forget(at, consumer)}>Forget<//>`,
  },
];

function retention({ max_age_ms: age, max_bytes: size, key_header: header }) {
  const limits = [age !== null && duration(age), size !== null && bytes(size)].filter(Boolean);
  if (!limits.length) return 'Everything is kept';
  return `Up to ${limits.join(' and ')}${header ? ', and beyond that the newest record of each key' : ''}`;
}

export function StreamSummary({ queue, at, history }) {
  return html`
    <${QueueJobs} queue=${queue} />
    <${Loaded} resource=${useResource(`${at}/stream`, { every: 2000 })}>${(stream) => html`
      ${stream.consumers.filter(({ missed }) => missed > 0).map(({ name, missed }) => html`
        <${Notice}>${named`${name} has missed ${plural(missed, 'record')}, which retention removed before it read them.`}<//>`)}
      <${Card} title="Stream">
        <${Facts} of=${{
          'First offset': count(stream.first_offset),
          'Next offset': count(stream.next_offset),
          'Oldest record': time(stream.first_time),
          'Newest record': time(stream.last_time),
          Retention: retention(stream),
          'Complete from': stream.retained_from > stream.first_offset ? `offset ${count(stream.retained_from)}` : '',
          Keys: stream.key_header && `${count(stream.keys)}, by the header ${stream.key_header}`,
        }} />
      <//>
      <${Card} title="Named consumers">
        <${Table} columns=${placeColumns(at)} rows=${stream.consumers} rowKey=${({ name }) => name}
          empty=${html`<${Empty} title="No named consumers">One that subscribes with x-consumer-name has its place kept here.<//>`} />
      <//>
      ${isKeyed(queue) && html`<${Keys} key=${at} queue=${queue} at=${at} />`}`}
    <//>
    <${Summary} queue=${queue} history=${history} />`;
}
