import { vhostField } from '../components/field.js';
import { ask, openForm } from '../components/form.js';
import { List } from '../components/list.js';
import { Button, Card, Page } from '../components/page.js';
import { Empty, Loaded, Notice } from '../components/states.js';
import { numberColumn, Table } from '../components/table.js';
import { Badge, Facts, None } from '../components/values.js';
import { api, path } from '../core/api.js';
import { count, named, plural, time, visible } from '../core/format.js';
import { useResource } from '../core/resource.js';
import { go, link } from '../core/router.js';
import { html } from '../core/view.js';

const TONES = { done: 'good', running: 'warn', refused: 'bad' };

const showState = (state) => html`<${Badge} tone=${TONES[state]}>${state}<//>`;

const askedBy = ({ user, origin }) => (origin ? `site ${origin}` : user);

/** One row for each queue, and one for each site that has none. */
const rowsOf = ({ sites }) => sites.flatMap(({ queues, ...site }) => (queues.length ? queues.map((queue) => ({ ...site, ...queue })) : [site]));

const COUNTS = [
  { label: 'Site', key: 'site' },
  { label: 'State', key: 'state', show: showState },
  { label: 'Queue', key: 'queue', show: (name) => (name ? visible(name) : html`<${None} />`) },
  { label: 'Kind', key: 'kind', show: (kind) => kind?.replaceAll('-', ' ') ?? html`<${None} />` },
  numberColumn('Messages', 'messages', count),
];

const Counts = ({ receipt }) => html`
  <${Table} columns=${COUNTS} rows=${rowsOf(receipt)} empty=${html`<${Empty} title="No site has answered" />`} />
  ${receipt.outstanding.map(({ site, node, reason }) => html`
    <${Notice} tone="warn">${node ? named`Waiting for node ${node}` : named`Waiting for site ${site}`}: ${reason}.<//>`)}
  ${receipt.sites.filter(({ state }) => state === 'refused').map(({ site }) => html`
    <${Notice}>${named`Site ${site} refuses, since it lacks the setting mesh.accept_erasures = true. Its copies stay.`}<//>`)}`;

const confirm = ({ vhost, header, key }) => ask({
  title: named`Erase every message whose ${header} is “${key}”?`,
  load: () => api.post(path`erasures/${vhost}`, { header, key, dry_run: true }),
  about: (dryRun) => html`
    <strong>${plural(dryRun.messages, 'message')} would be erased.</strong>
    <${Counts} receipt=${dryRun} />
    <p>They are erased for good, as are the copies of consumed messages that still lie in files. Consumers are not told, and backups are not changed.</p>`,
  action: 'Erase',
  done: 'Erasure begun',
  async submit() {
    const { id } = await api.post(path`erasures/${vhost}`, { header, key });
    go(link('erasures', vhost, id));
  },
});

const begin = () => openForm({
  title: 'Erase a key',
  fields: [
    vhostField(),
    { name: 'header', label: 'Header', required: true, half: true, value: 'id' },
    { name: 'key', label: 'Key', required: true, half: true, hint: 'The header’s value.' },
  ],
  action: 'Count first',
  // This form closes after its submit, so the question must open later.
  submit: async (values) => setTimeout(() => confirm(values)),
});

const COLUMNS = [
  { label: 'Receipt', key: 'id', show: (id, { vhost }) => html`<a href=${link('erasures', vhost, id)}>${id}</a>` },
  { label: 'Begun', key: 'cutoff', show: time },
  { label: 'Virtual host', key: 'vhost' },
  { label: 'Header', key: 'header' },
  { label: 'Asked by', key: 'user', show: (user, erasure) => visible(askedBy(erasure)) },
  { label: 'State', key: 'state', show: (state, { sites }) => html`${showState(state)} ${sites.some((site) => site.state === 'refused') && showState('refused')}` },
  numberColumn('Messages', 'messages', count),
];

export const Erasures = () => html`
  <${Page} title="Erasures" about="Each removes the messages with one header’s value from all queues, files and sites. The value itself is not kept."
    actions=${html`<${Button} kind="primary" onClick=${begin}>Erase a key<//>`}>
    <${List} source="erasures" noun="erasures" byVhost columns=${COLUMNS} rowKey=${({ id }) => id} />
  <//>`;

export function Erasure({ vhost, id }) {
  const resource = useResource(path`erasures/${vhost}/${id}`, { every: 1000 });
  return html`
    <${Page} title=${`Erasure ${id}`} parent=${['Erasures', link('erasures')]}>
      <${Loaded} resource=${resource}>${(receipt) => html`
        <${Card} title="Receipt">
          <${Facts} of=${{
            State: receipt.state,
            'Virtual host': receipt.vhost,
            Header: receipt.header,
            'Asked by': askedBy(receipt),
            'Only through': receipt.exchanges.join(', '),
            'Published up to': time(receipt.cutoff),
            Finished: receipt.finished_at && time(receipt.finished_at),
            'Messages erased': count(receipt.messages),
          }} />
        <//>
        <${Card} title="Sites and queues"><${Counts} receipt=${receipt} /><//>`}<//>
    <//>`;
}
