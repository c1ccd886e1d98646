import { commaList, nameField } from '../../components/field.js';
import { openForm } from '../../components/form.js';
import { List } from '../../components/list.js';
import { Button, Page } from '../../components/page.js';
import { Badge, None, Pairs, To } from '../../components/values.js';
import { create, path } from '../../core/api.js';
import { useResource } from '../../core/resource.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';

export const tagsField = (tags = []) => ({
  name: 'tags', label: 'Tags', value: tags.join(', '),
  hint: 'Separated by commas. The console needs one of administrator, policymaker, management or monitoring (read-only).',
});

export const Tags = ({ tags }) => tags.map((tag) => html`<${Badge}>${tag}<//> `);

const add = () => openForm({
  title: 'New user',
  fields: [nameField(), { name: 'password', label: 'Password', type: 'password', hint: 'Leave it empty for a user who logs in with a certificate.' }, tagsField()],
  action: 'Create', done: 'User created',
  async submit({ name, password, tags }) {
    await create(path`users/${name}`, { ...(password ? { password } : { password_hash: '' }), tags: commaList(tags) });
    go(link('users', name));
  },
});

export function Users() {
  const permissions = useResource('permissions').data;
  const vhostsOf = ({ name }) => permissions && (
    permissions.filter(({ user }) => user === name).map(({ vhost }) => vhost).join(', ') || html`<${None}>none<//>`);
  return html`
    <${Page} title="Users" actions=${can.administer() && html`<${Button} kind="primary" onClick=${add}>New user<//>`}>
      <${List} source="users" noun="users" rowKey=${({ name }) => name} columns=${[
        { label: 'User', key: 'name', class: 'name', show: (name) => html`<${To} at=${['users', name]} />` },
        { label: 'Tags', key: 'tags', show: (tags) => html`<${Tags} tags=${tags} />` },
        { label: 'Virtual hosts', show: vhostsOf },
        { label: 'Limits', show: ({ limits }) => html`<${Pairs} of=${limits} />` },
      ]} />
    <//>`;
}
