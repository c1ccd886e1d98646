import { openForm } from '../../components/form.js';
import { limitedTo, List } from '../../components/list.js';
import { Button, Card, Page } from '../../components/page.js';
import { Table } from '../../components/table.js';
import { report } from '../../components/toast.js';
import { State, To } from '../../components/values.js';
import { api, path } from '../../core/api.js';
import { count, plural, time, visible } from '../../core/format.js';
import { refresh, useResource } from '../../core/resource.js';
import { can } from '../../core/session.js';
import { html, useEffect } from '../../core/view.js';
import { previewOf } from './message.js';
import { countMessages } from './selection.js';
import { isDelayed, isStream } from './settings.js';

const RECENT_MILLIS = 10 * 60_000;

const ACTIONS = {
  Redrive: 'Each goes back to the one queue that it died in, or through the exchange at which it was parked. The others stay here.',
  Move: 'They leave this queue once the other one has them. What that queue has no room for stays here.',
  Copy: 'They also stay in this queue.',
  Delete: 'They are deleted for good.',
};

function actionsOn(queue) {
  if (isDelayed(queue)) return ['Delete'];
  return isStream(queue) ? ['Copy'] : Object.keys(ACTIONS);
}

function scopeOf(ids, search) {
  if (ids.length) return [plural(ids.length, 'selected message'), { ids }];
  return search ? [`all messages that contain “${search}”`, { search }] : ['all messages', { all: true }];
}

function Affected({ queue, label, selected, facts: { count: amount, total, first } }) {
  const gone = selected - amount;
  const share = amount === total ? `All that ${visible(queue.name)} holds: ${plural(total, 'message')}.` : `${count(amount)} of the ${plural(total, 'message')} in ${visible(queue.name)}.`;
  return html`
    <p><strong>${share}</strong> ${gone > 0 && `${count(gone)} of the selected ${gone === 1 ? 'has' : 'have'} left the queue.`}</p>
    ${amount > 0 && html`
      <ul class="examples">
        ${first.map((message) => html`<li>${previewOf(message)}</li>`)}
        ${amount > first.length && html`<li class="muted">and ${count(amount - first.length)} more</li>`}
      </ul>
      <p>${ACTIONS[label]} Messages that arrive from now on are left alone.</p>`}`;
}

/** They act on the selection, of which `unseen` are not on this page; without one, on all that the search finds. */
export function JobButtons({ queue, at, ids, unseen, search, untick }) {
  const [scope, selection] = scopeOf(ids, search);
  const start = (label) => openForm({
    title: `${label} ${scope}?`,
    load: (signal) => countMessages(at, selection, signal),
    about: (facts) => html`<${Affected} queue=${queue} label=${label} selected=${ids.length} facts=${facts} />`,
    possible: (facts) => facts.count > 0,
    fields: [(label === 'Move' || label === 'Copy') && { name: 'to', label: 'To queue', required: true, suggest: () => path`queues/${queue.vhost}` }],
    action: label,
    danger: label === 'Delete',
    submit: ({ to }, { until }) => api.post(`${at}/jobs`, { action: label.toLowerCase(), to, until, ...selection }).then(untick),
  });
  return html`
    <div class=${ids.length ? 'selection active' : 'selection'}>
      <span>With ${scope}${unseen > 0 && `, ${count(unseen)} not on this page`}</span>
      ${actionsOn(queue).map((label) => html`<${Button} kind=${label === 'Delete' ? 'danger' : undefined} onClick=${() => start(label)}>${label}<//>`)}
      ${ids.length > 0 && html`<${Button} kind="quiet" onClick=${untick}>Clear the selection<//>`}
    </div>`;
}

const progress = (job) => html`
  <span class="gauge">
    <progress aria-label="Progress" max=${job.total || 1} value=${job.state === 'done' ? job.total || 1 : job.scanned} />
    ${count(job.done)} done${job.skipped > 0 && `, ${count(job.skipped)} skipped`}
  </span>
  ${job.skipped_because?.map((cause) => html`<small class="skipped">${count(cause.count)} skipped: ${cause.text}</small>`)}`;

function stateOf({ state, done, skipped }) {
  if (state !== 'done' || !skipped) return state;
  return done ? 'partly done' : 'all skipped';
}

const cancel = (job) => job.state === 'running' && can.change() && html`
  <${Button} kind="quiet" onClick=${() => report(api.delete(path`jobs/${job.id}`), 'Job cancelled')}>Cancel job<//>`;

const COLUMNS = [
  { label: 'Job', key: 'action', class: 'name' },
  { label: 'Queue', key: 'queue', show: (name, { vhost, exchange, to }) => html`<${To} at=${exchange ? ['exchanges', vhost, exchange] : ['queues', vhost, name]} />${to && html` → <${To} at=${['queues', vhost, to]} />`}` },
  { label: 'State', key: 'state', show: (state, job) => html`<${State} value=${stateOf(job)} /> ${job.waiting_for ? `waiting for ${job.waiting_for}` : job.error}` },
  { label: 'Progress', show: progress },
  { label: 'By', key: 'user' },
  { label: 'Started', key: 'started_at', class: 'tight muted', show: time },
  { class: 'row-actions', show: cancel },
];

/** The running and latest jobs of one queue. The page loads again when one ends. */
export function QueueJobs({ queue }) {
  const all = useResource('jobs', { every: 1000 }).data ?? [];
  const own = all.filter((job) => job.vhost === queue.vhost && job[isDelayed(queue) ? 'exchange' : 'queue'] === queue.name).sort((a, b) => b.started_at - a.started_at);
  const ended = own.filter(({ state }) => state !== 'running').map(({ id }) => id).join();
  useEffect(() => {
    if (ended) refresh();
  }, [ended]);
  const shown = own.filter((job, i) => job.state === 'running' || (i === 0 && job.started_at > Date.now() - RECENT_MILLIS));
  return shown.length > 0 && html`<${Card}><${Table} columns=${COLUMNS} rows=${shown} rowKey=${({ id }) => id} /><//>`;
}

export const Jobs = () => html`
  <${Page} title="Jobs">
    <${List} source="jobs" noun="jobs" columns=${COLUMNS} rowKey=${({ id }) => id} limited=${limitedTo.enteredVhosts()}
      hint="Redrive, move, copy or delete messages on the Messages tab of a queue, or replay a stream, and follow the progress here." />
  <//>`;
