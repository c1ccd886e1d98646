import { nameField, vhostField } from '../components/field.js';
import { ask, openForm } from '../components/form.js';
import { List } from '../components/list.js';
import { Button, Page } from '../components/page.js';
import { actionColumn, numberColumn } from '../components/table.js';
import { Badge, exchangeName, None, To } from '../components/values.js';
import { api, create, path } from '../core/api.js';
import { count, time } from '../core/format.js';
import { link } from '../core/router.js';
import { can } from '../core/session.js';
import { html } from '../core/view.js';

const routeOf = ({ vhost, name }) => path`parameters/contract/${vhost}/${name}`;

const bodyOf = ({ exchange, routing_key: key, mode, schema }) => ({ value: { exchange, 'routing-key': key, mode, schema } });

const edit = (contract) => openForm({
  title: contract ? `Edit ${contract.name}` : 'New contract',
  fields: [
    nameField(contract?.name),
    vhostField(contract?.vhost),
    { name: 'exchange', label: 'Exchange', required: true, half: true, value: contract && exchangeName(contract.exchange),
      suggest: ({ vhost }) => path`exchanges/${vhost}` },
    { name: 'routing_key', label: 'Routing key', half: true, value: contract?.routing_key ?? '#', hint: 'A topic pattern; # is every key.' },
    { name: 'mode', label: 'Mode', options: ['report-only', 'enforce'], value: contract?.mode,
      hint: 'Report-only counts violations and lets them pass. Enforce refuses and parks them.' },
    { name: 'schema', label: 'JSON Schema', type: 'json', required: true, value: contract?.schema, placeholder: '{"type": "object", "required": ["id"]}' },
  ],
  done: 'Contract saved',
  submit: (values) => (contract ? api.put : create)(routeOf(values), bodyOf(values)),
});

function switchMode(contract) {
  const enforce = contract.mode !== 'enforce';
  ask({
    title: enforce ? `Enforce ${contract.name}?` : `Only report on ${contract.name}?`,
    about: enforce ? 'Messages that break it will be refused and parked.' : 'Messages that break it will reach subscribers.',
    action: enforce ? 'Enforce' : 'Report only',
    done: 'Mode changed',
    submit: () => api.put(routeOf(contract), bodyOf({ ...contract, mode: enforce ? 'enforce' : 'report-only' })),
  });
}

const remove = (contract) => ask({
  title: `Delete ${contract.name}?`, about: 'Its messages are no longer checked.', done: 'Contract deleted', submit: () => api.delete(routeOf(contract)),
});

function lastViolation(timestamp, { vhost, mode, last_violation: last }) {
  if (!last) return html`<${None} />`;
  return html`
    <code>${last.path}</code> ${last.reason}<br />
    <${None}>${time(timestamp)}, key ${last.routing_key}<//> ${mode === 'enforce' && html`<a href=${link('queues', vhost, 'amq.parked', 'messages')}>Parked messages</a>`}`;
}

export function Contracts() {
  const allowed = can.setPolicies();
  const columns = [
    { label: 'Contract', key: 'name', class: 'name' },
    { label: 'Vhost', key: 'vhost', class: 'muted' },
    { label: 'Exchange', key: 'exchange', show: (exchange, { vhost }) => html`<${To} at=${['exchanges', vhost, exchangeName(exchange)]} />` },
    { label: 'Routing key', key: 'routing_key', class: 'tight' },
    { label: 'Mode', key: 'mode', class: 'tight', show: (mode) => html`<${Badge} tone=${mode === 'enforce' ? '' : 'warn'}>${mode}<//>` },
    numberColumn('Checked', 'checked', count),
    numberColumn('Violations', 'violations', count),
    { label: 'Last violation', key: 'last_violation.timestamp', show: lastViolation },
    allowed && actionColumn({ Edit: edit, 'Switch mode': switchMode, Delete: remove }),
  ];
  return html`
    <${Page} title="Contracts" actions=${allowed && html`<${Button} kind="primary" onClick=${() => edit()}>New contract<//>`}>
      <${List} source="contracts" noun="contracts" columns=${columns} byVhost
        hint="A contract holds the messages of an exchange to a JSON Schema." />
    <//>`;
}
