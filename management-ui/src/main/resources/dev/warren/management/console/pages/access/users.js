import { commaList, nameField } from '../../components/field.js';
import { openForm } from '../../components/form.js';
import { List } from '../../components/list.js';
import { Button, Page } from '../../components/page.js';
import { Badge, None, Pairs, To } from '../../components/values.js';
import { create, path } from '../../core/api.js';
import { visible } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';

const TAGS = {
  administrator: 'does everything',
  policymaker: 'as management, and sets policies, links and contracts',
  monitoring: 'as management, and sees all figures and clients',
  management: 'uses the console as far as permissions allow',
  viewer: 'sees all figures, policies and contracts; changes nothing here, whatever else is ticked',
};

/** The tags that give rights are ticked, so that no typo takes one away. */
export const tagFields = (tags = []) => [
  ...Object.entries(TAGS).map(([tag, hint]) => ({ name: `tag-${tag}`, label: tag, hint, type: 'checkbox', value: tags.includes(tag) })),
  { name: 'tags', label: 'Other tags', value: tags.filter((tag) => !Object.hasOwn(TAGS, tag)).join(', '), hint: 'Separated by commas, such as impersonator.' },
];

export const tagsIn = (values) => [...new Set([...Object.keys(TAGS).filter((tag) => values[`tag-${tag}`]), ...commaList(values.tags)])];

export const Tags = ({ tags }) => tags.map((tag) => html`<${Badge}>${tag}<//> `);

const add = () => openForm({
  title: 'New user',
  fields: [nameField(), { name: 'password', label: 'Password', type: 'password', hint: 'Leave it empty for a user who logs in with a certificate.' }, ...tagFields()],
  action: 'Create', done: 'User created',
  async submit({ name, password, ...rest }) {
    await create(path`users/${name}`, { ...(password ? { password } : { password_hash: '' }), tags: tagsIn(rest) });
    go(link('users', name));
  },
});

export function Users() {
  const permissions = useResource('permissions').data;
  const vhostsOf = ({ name }) => permissions && (
    permissions.filter(({ user }) => user === name).map(({ vhost }) => visible(vhost)).join(', ') || html`<${None}>none<//>`);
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
