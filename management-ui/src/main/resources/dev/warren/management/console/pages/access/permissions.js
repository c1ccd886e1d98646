import { vhostField } from '../../components/field.js';
import { ask, openForm } from '../../components/form.js';
import { Button, Card } from '../../components/page.js';
import { Empty, Loaded } from '../../components/states.js';
import { actionColumn, Table } from '../../components/table.js';
import { report } from '../../components/toast.js';
import { None, To } from '../../components/values.js';
import { api, path } from '../../core/api.js';
import { named, visible } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { route } from '../../core/router.js';
import { can } from '../../core/session.js';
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

/** The form shows what it would replace, so that saving never widens a permission unseen. */
function openPermission(kind, given, all) {
  const existing = ({ user, vhost, exchange }) => all.find((one) => one.user === user && one.vhost === vhost && one.exchange === exchange);
  const patternsOf = (permission) => Object.fromEntries(Object.keys(kind.patterns).map((name) => [name, permission?.[name] ?? '.*']));
  const start = { ...given, vhost: given.vhost ?? route.get().query.vhost };
  openForm({
    title: `Set a ${kind.noun}`,
    about: kind.about,
    fields: [
      { name: 'user', label: 'User', source: 'users', required: true, value: given.user, fixed: given.user !== undefined },
      vhostField(given.vhost),
      kind.perExchange && { name: 'exchange', label: 'Exchange', required: true, value: given.exchange, fixed: given.exchange !== undefined, suggest: ({ vhost }) => path`exchanges/${vhost}` },
      ...Object.entries(patternsOf(existing(start))).map(([name, value]) => ({ name, label: kind.patterns[name], value })),
    ],
    adjust: (values, before) => existing(values) !== existing(before) && patternsOf(existing(values)),
    Preview: ({ values }) => existing(values) && html`<p class="muted">${named`This replaces the ${kind.noun} that ${values.user} has in ${values.vhost}.`}</p>`,
    done: 'Permission saved',
    submit: ({ user, vhost, ...body }) => api.put(path`${kind.route}/${vhost}/${user}`, body),
  });
}

const edit = (kind, given) => report(api.get(kind.route).then((all) => openPermission(kind, given, all)));

const revoke = (kind, { user, vhost, exchange }) => ask({
  title: named`Remove the ${kind.noun} of ${user} in ${vhost}` + (kind.perExchange ? named` on ${exchange}?` : '?'),
  about: kind.loss, action: 'Remove', done: 'Permission removed',
  submit: () => api.delete(path`${kind.route}/${vhost}/${user}` + (kind.perExchange ? path`/${exchange}` : '')),
});

function PermissionCard({ kind, at, user, vhost }) {
  const columns = [
    user
      ? { label: 'Virtual host', key: 'vhost', class: 'name', show: (name) => html`<${To} at=${['vhosts', name]} />` }
      : { label: 'User', key: 'user', class: 'name', show: (name) => html`<${To} at=${['users', name]} />` },
    kind.perExchange && { label: 'Exchange', key: 'exchange' },
    ...Object.entries(kind.patterns).map(([key, label]) => ({ label, key, show: (pattern) => (pattern ? html`<code>${visible(pattern)}</code>` : html`<${None}>nothing<//>`) })),
    can.administer() && actionColumn({ Edit: (row) => edit(kind, row), Remove: (row) => revoke(kind, row) }),
  ];
  return html`
    <${Card} title=${kind.title} actions=${can.administer() && html`<${Button} onClick=${() => edit(kind, { user, vhost })}>Set a ${kind.noun}<//>`}>
      <${Loaded} resource=${useResource(`${at}/${kind.route}`)}>${(rows) => html`
        <${Table} columns=${columns} rows=${rows} empty=${html`<${Empty} title="No ${kind.noun}s">${kind.none}<//>`} />`}
      <//>
    <//>`;
}

/** Those of one `user` or of one `vhost`, whose route is `at`. */
export const Permissions = (owner) => KINDS.map((kind) => html`<${PermissionCard} kind=${kind} ...${owner} />`);
