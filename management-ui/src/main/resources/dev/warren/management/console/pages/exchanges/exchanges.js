import { nameField, vhostField } from '../../components/field.js';
import { openForm } from '../../components/form.js';
import { limitedTo, List } from '../../components/list.js';
import { Button, Page } from '../../components/page.js';
import { numberColumn } from '../../components/table.js';
import { Badge, exchangeName, To } from '../../components/values.js';
import { create, path } from '../../core/api.js';
import { rate } from '../../core/format.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';

export const Traits = ({ exchange }) =>
  [!exchange.durable && 'transient', exchange.auto_delete && 'auto-delete', exchange.internal && 'internal']
    .filter(Boolean).map((trait) => html` <${Badge}>${trait}<//>`);

const COLUMNS = [
  { label: 'Exchange', key: 'name', class: 'name', show: (name, row) => html`<${To} at=${['exchanges', row.vhost, exchangeName(name)]} /><${Traits} exchange=${row} />` },
  { label: 'Vhost', key: 'vhost', class: 'muted' },
  { label: 'Type', key: 'type' },
  { label: 'Policy', key: 'policy' },
  numberColumn('In', 'message_stats.publish_in_details.rate', rate),
  numberColumn('Out', 'message_stats.publish_out_details.rate', rate),
];

const declare = (types) => openForm({
  title: 'New exchange',
  fields: [
    nameField(),
    vhostField(),
    { name: 'type', label: 'Type', value: 'topic', options: types?.map(({ name }) => name) ?? ['direct', 'fanout', 'headers', 'topic'] },
    { name: 'durable', label: 'Durable', type: 'checkbox', value: true, hint: 'survives a restart' },
    { name: 'auto_delete', label: 'Auto-delete', type: 'checkbox', hint: 'goes with its last binding' },
    { name: 'internal', label: 'Internal', type: 'checkbox', hint: 'only other exchanges publish to it' },
    { name: 'arguments', label: 'Arguments', type: 'pairs', keys: { 'alternate-exchange': 'gets what no binding matches' } },
  ],
  action: 'Create', done: 'Exchange created',
  submit: ({ vhost, name, ...exchange }) => create(path`exchanges/${vhost}/${name}`, exchange).then(() => go(link('exchanges', vhost, name))),
});

export const Exchanges = ({ overview }) => html`
  <${Page} title="Exchanges" actions=${can.change() && html`<${Button} kind="primary" onClick=${() => declare(overview.data?.exchange_types)}>New exchange<//>`}>
    <${List} source="exchanges" noun="exchanges" paged byVhost columns=${COLUMNS} rowKey=${({ vhost, name }) => link(vhost, name)}
      limited=${limitedTo.seenVhosts()} />
  <//>`;
