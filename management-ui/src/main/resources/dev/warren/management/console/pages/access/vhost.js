import { ask } from '../../components/form.js';
import { Button, Page } from '../../components/page.js';
import { Loaded } from '../../components/states.js';
import { report } from '../../components/toast.js';
import { Figures } from '../../components/values.js';
import { api, path, withQuery } from '../../core/api.js';
import { counted, named, plural, total } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';
import { Limits } from './limits.js';
import { Permissions } from './permissions.js';
import { Tags } from './users.js';
import { editVhost, Protection, Tracing } from './vhosts.js';

export function Vhost({ name }) {
  const at = path`vhosts/${name}`;
  const limitsAt = path`vhost-limits/${name}`;
  const resource = useResource(at);
  const limits = useResource(limitsAt).data?.[0]?.value;
  const { data } = resource;
  const remove = () => ask({
    title: named`Delete ${name}?`,
    load: () => api.get(path`queues/${name}?columns=name,messages&sort=messages&sort_reverse=true`),
    about: (queues) => html`
      <strong>${counted(queues.map((queue) => queue.name), 'queue')} with ${queues.some(({ messages }) => messages === undefined) && 'at least '}
        ${plural(queues.reduce((sum, { messages = 0 }) => sum + messages, 0), 'message')}.</strong>
      <p>They are deleted for good, with all its exchanges, policies, links and permissions.</p>`,
    fields: [{ name: 'typed', label: 'Type its name to confirm', required: true }],
    done: 'Virtual host deleted',
    async submit({ typed }) {
      if (typed !== name) throw new Error('That is not its name.');
      await api.delete(at);
      go(link('vhosts'));
    },
  });
  const protection = `${at}/deletion/protection`;
  const unprotect = () => ask({
    title: named`Allow ${name} to be deleted?`, about: 'Any administrator can then delete it, with all its messages.',
    action: 'Lift protection', done: 'Protection lifted', submit: () => api.delete(protection),
  });
  return html`
    <${Page} title=${name} parent=${['Virtual hosts', link('vhosts')]} about=${data?.description} badges=${html`<${Tags} tags=${data?.tags ?? []} /><${Protection} vhost=${data} /><${Tracing} vhost=${data} />`}
      actions=${data && can.administer() && html`
        <a href=${withQuery(link('queues'), { vhost: name })}>Its queues</a>
        <${Button} onClick=${() => editVhost(data)}>Edit<//>
        ${data.protected_from_deletion ? html`<${Button} onClick=${unprotect}>Lift protection<//>` : html`
          <${Button} onClick=${() => report(api.post(protection), 'Protected from deletion')}>Protect from deletion<//>
          <${Button} kind="danger" onClick=${remove}>Delete virtual host<//>`}`}>
      <${Loaded} resource=${resource}>${(vhost) => html`
        <${Figures} of=${{ Ready: total(vhost.messages_ready, vhost.partial), Unacknowledged: total(vhost.messages_unacknowledged, vhost.partial), 'Default queue type': vhost.default_queue_type }} />
        <${Permissions} at=${at} vhost=${name} />
        <${Limits} at=${limitsAt} limits=${limits} names=${{ 'max-connections': 'Connections', 'max-queues': 'Queues' }} />`}
      <//>
    <//>`;
}
