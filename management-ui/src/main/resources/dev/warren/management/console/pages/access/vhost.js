import { ask } from '../../components/form.js';
import { Button, Page } from '../../components/page.js';
import { Loaded } from '../../components/states.js';
import { Figures } from '../../components/values.js';
import { api, path, withQuery } from '../../core/api.js';
import { count } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { go, link } from '../../core/router.js';
import { html } from '../../core/view.js';
import { Limits } from './limits.js';
import { Permissions } from './permissions.js';
import { Tags } from './users.js';
import { editVhost } from './vhosts.js';

export function Vhost({ name }) {
  const at = path`vhosts/${name}`;
  const limitsAt = path`vhost-limits/${name}`;
  const resource = useResource(at);
  const limits = useResource(limitsAt).data?.[0]?.value;
  const { data } = resource;
  const remove = () => ask({
    title: `Delete ${name}?`,
    about: 'All its queues, messages, exchanges, policies and permissions are deleted for good.',
    fields: [{ name: 'typed', label: 'Type its name to confirm', required: true }],
    done: 'Virtual host deleted',
    async submit({ typed }) {
      if (typed !== name) throw new Error('That is not its name.');
      await api.delete(at);
      go(link('vhosts'));
    },
  });
  return html`
    <${Page} title=${name} parent=${['Virtual hosts', link('vhosts')]} about=${data?.description} badges=${html`<${Tags} tags=${data?.tags ?? []} />`}
      actions=${data && html`
        <a href=${withQuery(link('queues'), { vhost: name })}>Its queues</a>
        <${Button} onClick=${() => editVhost(data)}>Edit<//>
        <${Button} kind="danger" onClick=${remove}>Delete virtual host<//>`}>
      <${Loaded} resource=${resource}>${(vhost) => html`
        <${Figures} of=${{ Ready: count(vhost.messages_ready), Unacknowledged: count(vhost.messages_unacknowledged), 'Default queue type': vhost.default_queue_type }} />
        <${Permissions} at=${at} vhost=${name} />
        <${Limits} at=${limitsAt} limits=${limits} names=${{ 'max-connections': 'Connections', 'max-queues': 'Queues' }} />`}
      <//>
    <//>`;
}
