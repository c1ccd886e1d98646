import { List } from '../components/list.js';
import { Page, Tabs } from '../components/page.js';
import { Badge } from '../components/values.js';
import { time } from '../core/format.js';
import { link } from '../core/router.js';
import { html } from '../core/view.js';

const NOT_DONE = {
  unconfirmed: 'The request failed in a way that leaves open whether the change was made',
  refused: 'The change waited for a majority, and was no longer allowed when its turn came',
};

const COLUMNS = [
  { label: 'Time', key: 'time', class: 'tight muted', show: time },
  { label: 'User', key: 'user' },
  { label: 'Action', key: 'action', show: (action, { outcome }) => html`${action} ${NOT_DONE[outcome] && html`<${Badge} tone="warn" title=${NOT_DONE[outcome]}>${outcome}<//>`}` },
  { label: 'Target', key: 'target', class: 'name' },
  { label: 'Vhost', key: 'vhost', class: 'muted' },
  { label: 'From', key: 'address', class: 'muted' },
  { label: 'Node', key: 'node', class: 'muted' },
];

const accessColumns = (target) => [
  ...COLUMNS.map((column) => ({ action: { label: 'Action', key: 'action' }, target: { ...column, label: target } })[column.key] ?? column),
  { label: 'Times', key: 'count', numeric: true },
];

const KINDS = {
  '': { label: 'Changes', about: 'Who changed what', columns: COLUMNS, hint: 'Changes made here, through the API or with the command line are recorded.' },
  logins: { label: 'Logins', about: 'Who logged in', columns: accessColumns('By') },
  refusals: { label: 'Refusals', about: 'Who was refused', columns: accessColumns('Reason') },
  reads: { label: 'Reads', about: 'Who looked at messages here or through the API', columns: accessColumns('Read') },
};

const TABS = Object.fromEntries(Object.entries(KINDS).map(([tab, { label }]) => [tab, label]));

export function Audit({ tab }) {
  const kind = Object.hasOwn(KINDS, tab ?? '') && tab ? tab : '';
  const { about, columns, hint } = KINDS[kind];
  return html`
    <${Page} title="Audit log" about="${about}, newest first.">
      <${Tabs} base=${link('audit')} current=${kind} tabs=${TABS} />
      <${List} key=${kind} source=${kind ? `audit/${kind}` : 'audit'} noun="entries" paged columns=${columns} hint=${hint} />
    <//>`;
}
