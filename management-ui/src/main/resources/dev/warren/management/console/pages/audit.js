import { List } from '../components/list.js';
import { Page } from '../components/page.js';
import { Badge } from '../components/values.js';
import { time } from '../core/format.js';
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

export const Audit = () => html`
  <${Page} title="Audit log" about="Who changed what, newest first.">
    <${List} source="audit" noun="entries" paged columns=${COLUMNS} hint="Changes made here, through the API or with the command line are recorded." />
  <//>`;
