import { commaList } from '../../components/field.js';
import { ask, openForm } from '../../components/form.js';
import { Button, Page } from '../../components/page.js';
import { Loaded } from '../../components/states.js';
import { api, path, user } from '../../core/api.js';
import { useResource } from '../../core/resource.js';
import { go, link } from '../../core/router.js';
import { html } from '../../core/view.js';
import { Limits } from './limits.js';
import { Permissions } from './permissions.js';
import { Tags, tagsField } from './users.js';

export function User({ name }) {
  const at = path`users/${name}`;
  const resource = useResource(at);
  const { data } = resource;
  const isSelf = name === user.get()?.name;
  const edit = () => openForm({
    title: `Edit ${name}`,
    about: isSelf && 'This is you. Without the administrator tag you cannot come back here.',
    fields: [{ name: 'password', label: 'New password', type: 'password', hint: 'Leave it empty to keep the password.' }, tagsField(data.tags)],
    done: 'User saved',
    // A PUT without password or hash would leave the user with no password.
    submit: ({ password, tags }) => api.put(at, {
      ...(password ? { password } : { password_hash: data.password_hash, hashing_algorithm: data.hashing_algorithm }), tags: commaList(tags),
    }),
  });
  const disconnect = () => ask({
    title: `Close every connection of ${name}?`, about: 'Messages that they have not acknowledged go back to their queues.',
    action: 'Close connections', done: 'Connections closed', submit: () => api.delete(path`connections/username/${name}`),
  });
  const remove = () => ask({
    title: `Delete ${name}?`, about: `${isSelf ? 'This is you: you will be signed out. ' : ''}The user's permissions are deleted, and its connections are closed.`,
    done: 'User deleted', submit: () => api.delete(at).then(() => go(link('users'))),
  });
  return html`
    <${Page} title=${name} parent=${['Users', link('users')]} badges=${data && html`<${Tags} tags=${data.tags} />`} actions=${data && html`
      <${Button} onClick=${edit}>Edit<//>
      <${Button} kind="danger" onClick=${disconnect}>Close connections<//>
      <${Button} kind="danger" onClick=${remove}>Delete user<//>`}>
      <${Loaded} resource=${resource}>${({ limits }) => html`
        <${Permissions} at=${at} user=${name} />
        <${Limits} at=${path`user-limits/${name}`} limits=${limits} names=${{ 'max-connections': 'Connections', 'max-channels': 'Channels' }} />`}
      <//>
    <//>`;
}
