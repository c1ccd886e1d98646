import { ask, openForm } from '../../components/form.js';
import { Button, Page } from '../../components/page.js';
import { Loaded } from '../../components/states.js';
import { api, path, user } from '../../core/api.js';
import { counted, named } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';
import { Limits } from './limits.js';
import { Permissions } from './permissions.js';
import { tagFields, Tags, tagsIn } from './users.js';

const resigns = (values) => !tagsIn(values).includes('administrator') || tagsIn(values).includes('viewer');

export function User({ name }) {
  const at = path`users/${name}`;
  const resource = useResource(at);
  const { data } = resource;
  const isSelf = name === user.get()?.name;
  const edit = () => openForm({
    title: named`Edit ${name}`,
    fields: [
      { name: 'password', label: 'New password', type: 'password', hint: 'Leave it empty to keep the password.' },
      ...tagFields(data.tags),
      isSelf && { name: 'resign', label: 'I give up administering, and cannot undo this myself', type: 'checkbox', when: resigns },
    ],
    done: 'User saved',
    // A PUT without password or hash would leave the user with no password.
    async submit({ password, resign, ...rest }) {
      if (resign === false) throw new Error('This is you, and you would no longer be an administrator. Tick the last box if you mean that.');
      await api.put(at, { ...(password ? { password } : { password_hash: data.password_hash, hashing_algorithm: data.hashing_algorithm }), tags: tagsIn(rest) });
    },
  });
  const connections = async () => (await api.get('connections?columns=name,user,user_provided_name'))
    .filter((connection) => connection.user === name).map((connection) => connection.user_provided_name ?? connection.name);
  const disconnect = () => ask({
    title: named`Close every connection of ${name}?`,
    load: connections,
    about: (names) => html`<strong>${counted(names, 'connection')}.</strong><p>Messages that they have not acknowledged go back to their queues.</p>`,
    action: 'Close connections', done: 'Connections closed', submit: () => api.delete(path`connections/username/${name}`),
  });
  const remove = () => ask({
    title: named`Delete ${name}?`,
    load: () => Promise.all([api.get(`${at}/permissions`), connections()]),
    about: ([permissions, names]) => html`
      ${isSelf && html`<strong>This is you: you will be signed out.</strong>`}
      <p>This deletes its permissions in ${counted(permissions.map(({ vhost }) => vhost), 'virtual host')}, and closes ${counted(names, 'connection')}.</p>`,
    done: 'User deleted', submit: () => api.delete(at).then(() => go(link('users'))),
  });
  return html`
    <${Page} title=${name} parent=${['Users', link('users')]} badges=${data && html`<${Tags} tags=${data.tags} />`} actions=${data && can.administer() && html`
      <${Button} onClick=${edit}>Edit<//>
      <${Button} kind="danger" onClick=${disconnect}>Close connections<//>
      <${Button} kind="danger" onClick=${remove}>Delete user<//>`}>
      <${Loaded} resource=${resource}>${({ limits }) => html`
        <${Permissions} at=${at} user=${name} />
        <${Limits} at=${path`user-limits/${name}`} limits=${limits} names=${{ 'max-connections': 'Connections', 'max-channels': 'Channels' }} />`}
      <//>
    <//>`;
}
