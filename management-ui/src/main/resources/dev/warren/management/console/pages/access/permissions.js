import { vhostField } from '../../components/field.js';
import { ask, openForm } from '../../components/form.js';
import { Button, Card } from '../../components/page.js';
import { Empty, Loaded } from '../../components/states.js';
import { actionColumn, Table } from '../../components/table.js';
import { None, To } from '../../components/values.js';
import { api, path } from '../../core/api.js';
import { useResource } from '../../core/resource.js';
import { html } from '../../core/view.js';

const KINDS = [
  {
    route: 'permissions', title: 'Permissions', noun: 'permission',
    patterns: { configure: 'Configure', write: 'Write', read: 'Read' },
    about: 'Regular expressions over the names of queues and exchanges. An empty one allows nothing.',
    none: 'A user needs a permission to enter a virtual host.',
    loss: 'The user can no longer use this virtual host.',
  },
  {
    route: 'topic-permissions', title: 'Topic permissions', noun: 'topic permission', perExchange: true,
    patterns: { write: 'Write', read: 'Read' },
    about: 'Regular expressions over the routing keys of one topic exchange.',
    none: 'Every routing key is allowed.',
    loss: 'The user may then use every routing key on this exchange.',
  },
];

const edit = (kind, given) => openForm({
  title: `Set a ${kind.noun}`,
  about: kind.about,
  fields: [
    { name: 'user', label: 'User', source: 'users', required: true, value: given.user, fixed: given.user !== undefined },
    vhostField(given.vhost),
    kind.perExchange && { name: 'exchange', label: 'Exchange', required: true, value: given.exchange, fixed: given.exchange !== undefined, suggest: ({ vhost }) => path`exchanges/${vhost}` },
    ...Object.entries(kind.patterns).map(([name, label]) => ({ name, label, value: given[name] ?? '.*' })),
  ],
  done: 'Permission saved',
  submit: ({ user, vhost, ...body }) => api.put(path`${kind.route}/${vhost}/${user}`, body),
});

const revoke = (kind, { user, vhost, exchange }) => ask({
  title: `Remove the ${kind.noun} of ${user} in ${vhost}?`, about: kind.loss, action: 'Remove', done: 'Permission removed',
  submit: () => api.delete(path`${kind.route}/${vhost}/${user}` + (kind.perExchange ? path`/${exchange}` : '')),
});

function PermissionCard({ kind, at, user, vhost }) {
  const columns = [
    user
      ? { label: 'Virtual host', key: 'vhost', class: 'name', show: (name) => html`<${To} at=${['vhosts', name]} />` }
      : { label: 'User', key: 'user', class: 'name', show: (name) => html`<${To} at=${['users', name]} />` },
    kind.perExchange && { label: 'Exchange', key: 'exchange' },
    ...Object.entries(kind.patterns).map(([key, label]) => ({ label, key, show: (pattern) => (pattern ? html`<code>${pattern}</code>` : html`<${None}>nothing<//>`) })),
    actionColumn({ Edit: (row) => edit(kind, row), Remove: (row) => revoke(kind, row) }),
  ];
  return html`
    <${Card} title=${kind.title} actions=${html`<${Button} onClick=${() => edit(kind, { user, vhost })}>Set a ${kind.noun}<//>`}>
      <${Loaded} resource=${useResource(`${at}/${kind.route}`)}>${(rows) => html`
        <${Table} columns=${columns} rows=${rows} empty=${html`<${Empty} title="No ${kind.noun}s">${kind.none}<//>`} />`}
      <//>
    <//>`;
}

/** Those of one `user` or of one `vhost`, whose route is `at`. */
export const Permissions = (owner) => KINDS.map((kind) => html`<${PermissionCard} kind=${kind} ...${owner} />`);
