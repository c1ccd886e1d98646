import { nameField, vhostField } from '../components/field.js';
import { ask, openForm } from '../components/form.js';
import { limitedTo, List } from '../components/list.js';
import { Button, Page } from '../components/page.js';
import { actionColumn, numberColumn } from '../components/table.js';
import { Badge, exchangeName, None, To } from '../components/values.js';
import { api, create, path } from '../core/api.js';
import { count, named, time, visible } from '../core/format.js';
import { link } from '../core/router.js';
import { can } from '../core/session.js';
import { html } from '../core/view.js';
import { forceField, showHistory, SiteDifferences, Trial, valueOf } from './contract-versions.js';

const routeOf = ({ vhost, name }) => path`parameters/contract/${vhost}/${name}`;

const bodyOf = (contract) => ({ value: valueOf(contract), force: contract.force });

const edit = (contract) => openForm({
  title: contract ? named`Edit ${contract.name}` : 'New contract',
  fields: [
    nameField(contract?.name),
    vhostField(contract?.vhost),
    { name: 'exchange', label: 'Exchange', required: true, half: true, value: contract && exchangeName(contract.exchange),
      suggest: ({ vhost }) => path`exchanges/${vhost}` },
    { name: 'routing_key', label: 'Routing key', half: true, value: contract?.routing_key ?? '#', hint: 'A topic pattern; # is every key.' },
    { name: 'mode', label: 'Mode', options: ['report-only', 'enforce'], value: contract?.mode,
      hint: 'Report-only counts violations and lets them pass. Enforce refuses and parks them.' },
    { name: 'schema', label: 'JSON Schema', type: 'json', required: true, value: contract?.schema, placeholder: '{"type": "object", "required": ["id"]}' },
    { name: 'stream', label: 'Try it on a stream', hint: 'Optional. Its records are checked, and nothing is changed.', suggest: ({ vhost }) => path`queues/${vhost}` },
    contract && forceField,
  ],
  Preview: Trial,
  done: 'Contract saved',
  submit: (values) => (contract ? api.put : create)(routeOf(values), bodyOf(values)),
});

function switchMode(contract) {
  const enforce = contract.mode !== 'enforce';
  ask({
    title: enforce ? named`Enforce ${contract.name}?` : named`Only report on ${contract.name}?`,
    about: enforce ? 'Messages that break it will be refused and parked.' : 'Messages that break it will reach subscribers.',
    action: enforce ? 'Enforce' : 'Report only',
        fields: [enforce && contract.version > 1 && forceField],
    done: 'Mode changed',
    submit: ({ force }) => api.put(routeOf(contract), bodyOf({ ...contract, force, mode: enforce ? 'enforce' : 'report-only' })),
  });
}

const remove = (contract) => ask({
  title: named`Delete ${contract.name}?`,
  about: named`Messages to ${exchangeName(contract.exchange)} whose key matches ${contract.routing_key} are no longer held to it.`,
  done: 'Contract deleted', submit: () => api.delete(routeOf(contract)),
});

const showExchange = (exchange, { vhost, exchange_exists: exists }) => (exists
  ? html`<${To} at=${['exchanges', vhost, exchangeName(exchange)]} />`
  : html`${visible(exchange)} <${Badge} tone="bad">does not exist<//>`);

const showMode = (mode, { exchange_exists: exists }) => (exists
  ? html`<${Badge} tone=${mode === 'enforce' ? '' : 'warn'}>${mode}<//>`
  : html`<${Badge} tone="bad" title="Its mode will be ${mode} once the exchange is declared">checks nothing<//>`);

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
        { label: 'Version', key: 'version', class: 'tight' },
    { label: 'Exchange', key: 'exchange', show: showExchange },
    { label: 'Routing key', key: 'routing_key', class: 'tight' },
    { label: 'Mode', key: 'mode', class: 'tight', show: showMode },
    numberColumn('Checked', 'checked', count),
    numberColumn('Violations', 'violations', count),
    { label: 'Last violation', key: 'last_violation.timestamp', show: lastViolation },
    actionColumn(allowed ? { Edit: edit, 'Switch mode': switchMode, History: showHistory, Delete: remove } : { History: showHistory }),
  ];
  return html`
    <${Page} title="Contracts" actions=${allowed && html`<${Button} kind="primary" onClick=${() => edit()}>New contract<//>`}>
      <${List} source="contracts" noun="contracts" columns=${columns} byVhost limited=${limitedTo.enteredVhosts()}
        hint="A contract holds the messages of an exchange to a JSON Schema." />
      <${SiteDifferences} />

    <//>`;
}
