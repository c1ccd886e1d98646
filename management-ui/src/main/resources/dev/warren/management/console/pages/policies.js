import { nameField, vhostField } from '../components/field.js';
import { ask, openForm } from '../components/form.js';
import { limitedTo, List } from '../components/list.js';
import { Button, Page, Tabs } from '../components/page.js';
import { actionColumn } from '../components/table.js';
import { None, Pairs } from '../components/values.js';
import { api, create, path } from '../core/api.js';
import { named, visible } from '../core/format.js';
import { link } from '../core/router.js';
import { can } from '../core/session.js';
import { html } from '../core/view.js';
import { openMatches, whatFallsBack, WouldGovern } from './policy-matches.js';
import { OPERATOR_KEYS, POLICY_KEYS } from './queues/settings.js';

export const policyColumns = [
  { label: 'Policy', key: 'name', class: 'name' },
  { label: 'Vhost', key: 'vhost', class: 'muted' },
  { label: 'Pattern', key: 'pattern', class: 'tight', show: (pattern) => (pattern ? html`<code>${visible(pattern)}</code>` : html`<${None}>any name<//>`) },
  { label: 'Applies to', key: 'apply-to' },
  { label: 'Priority', key: 'priority', numeric: true },
  { label: 'Definition', key: 'definition', show: (of) => html`<${Pairs} of=${of} />` },
];

const QUEUES = ['queues', 'classic_queues', 'quorum_queues', 'streams'];

const POLICIES = {
  route: 'policies', noun: 'policy', plural: 'policies', targets: [...QUEUES, 'exchanges', 'all'], allowed: can.setPolicies,
  keys: { ...POLICY_KEYS, 'alternate-exchange': 'exchange', 'trail-header': 'header with a record’s key' },
  hint: 'A policy gives limits, retries or a dead-letter exchange to every queue whose name matches, now and later.',
};

const OPERATOR_POLICIES = {
  route: 'operator-policies', noun: 'operator policy', plural: 'operator policies', targets: QUEUES, allowed: can.administer,
  keys: OPERATOR_KEYS,
  hint: 'An operator policy caps what policies and arguments may ask for.',
};

const routeOf = (kind, { vhost, name }) => path`${kind.route}/${vhost}/${name}`;

const edit = (kind, policy) => openForm({
  title: policy ? named`Edit ${policy.name}` : `New ${kind.noun}`,
  Preview: ({ values }) => (policy || values.pattern) && html`<${WouldGovern} route=${kind.route} values=${values} />`,
  fields: [
    { ...nameField(policy?.name), half: true },
    { ...vhostField(policy?.vhost), half: true },
    { name: 'pattern', label: 'Pattern', value: policy?.pattern, required: !policy, placeholder: '^sub\\.', hint: 'A regular expression over names.' },
    { name: 'apply-to', label: 'Applies to', options: kind.targets, value: policy?.['apply-to'], half: true },
    { name: 'priority', label: 'Priority', type: 'number', value: policy?.priority ?? 0, hint: 'Only the highest match applies.', half: true },
    { name: 'definition', label: 'Definition', type: 'pairs', keys: kind.keys, value: policy?.definition },
  ],
  done: 'Policy saved',
  submit: ({ vhost, name, ...body }) => (policy ? api.put : create)(routeOf(kind, { vhost, name }), body),
});

const remove = (kind, policy) => ask({
  title: named`Delete ${policy.name}?`,
  load: () => api.get(`${routeOf(kind, policy)}/matches`),
  about: (rows) => whatFallsBack(rows, policy),
  done: 'Policy deleted', submit: () => api.delete(routeOf(kind, policy)),
});

export function Policies({ tab }) {
  const kind = tab === 'operator' ? OPERATOR_POLICIES : POLICIES;
  const actions = actionColumn({
    Matches: (policy) => openMatches(policy, routeOf(kind, policy)),
    ...(kind.allowed() && { Edit: (policy) => edit(kind, policy), Delete: (policy) => remove(kind, policy) }),
  });
  return html`
    <${Page} title="Policies" actions=${kind.allowed() && html`<${Button} kind="primary" onClick=${() => edit(kind)}>New ${kind.noun}<//>`}>
      <${Tabs} base=${link('policies')} current=${tab} tabs=${{ '': 'Policies', operator: 'Operator policies' }} />
      <${List} key=${kind.route} source=${kind.route} noun=${kind.plural} byVhost columns=${[...policyColumns, actions]} hint=${kind.hint}
        limited=${limitedTo.enteredVhosts()} />
    <//>`;
}
