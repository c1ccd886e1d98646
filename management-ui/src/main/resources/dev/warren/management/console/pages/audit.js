import { List } from '../components/list.js';
import { Page } from '../components/page.js';
import { Badge } from '../components/values.js';
import { time } from '../core/format.js';
import { html } from '../core/view.js';

const UNCONFIRMED = html`<${Badge} tone="warn" title="The request failed in a way that leaves open whether the change was made">unconfirmed<//>`;

const COLUMNS = [
  { label: 'Time', key: 'time', class: 'tight muted', show: time },
  { label: 'User', key: 'user' },
  { label: 'Action', key: 'action', show: (action, { outcome }) => html`${action} ${outcome === 'unconfirmed' && UNCONFIRMED}` },
  { label: 'Target', key: 'target', class: 'name' },
  { label: 'Vhost', key: 'vhost', class: 'muted' },
  { label: 'From', key: 'address', class: 'muted' },
  { label: 'Node', key: 'node', class: 'muted' },
];

export const Audit = () => html`
  <${Page} title="Audit log" about="Who changed what, newest first.">
    <${List} source="audit" noun="entries" paged columns=${COLUMNS} hint="Changes made here, through the API or with the command line are recorded." />
  <//>`;
