import { useHistory } from '../../components/chart.js';
import { ask } from '../../components/form.js';
import { Button, Card, Page, Tabs } from '../../components/page.js';
import { Empty, Loaded, Notice } from '../../components/states.js';
import { Table } from '../../components/table.js';
import { report } from '../../components/toast.js';
import { Badge, Figures } from '../../components/values.js';
import { api, path } from '../../core/api.js';
import { bytes, count, duration, named, plural } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';
import { consumerColumns, TimedOut } from '../clients/consumers.js';
import { Bindings } from '../exchanges/bindings.js';
import { publish } from '../exchanges/publish.js';
import { changeArguments } from './arguments.js';
import { Browser } from './browser.js';
import { QueuePolicy } from './policy.js';
import { Features, StateBadge } from './queues.js';
import { isStream } from './settings.js';
import { replay, StreamSummary } from './stream.js';
import { Summary } from './summary.js';

function Reserved({ queue, at }) {
  const release = () => ask({
    title: named`Release the reserved messages of ${queue.name}?`,
    about: 'Do this only if the link will not return. Some of them may have reached its destination, and then exist twice.',
    action: 'Release', done: 'Messages released', submit: () => api.delete(`${at}/reserved`),
  });
  return html`
    <${Notice} tone="warn">This queue keeps ${plural(queue.messages_reserved, 'message')} for a link that is not connected. No other consumer gets them.
      ${' '}<${Button} onClick=${release}>Release<//><//>`;
}

function Actions({ queue, at }) {
  const { vhost, name } = queue;
  const pause = () => ask({
    title: named`Pause ${name}?`, about: 'Consumers get nothing until you resume it. It goes on taking messages.',
    action: 'Pause', done: 'Queue paused', submit: () => api.put(`${at}/pause`),
  });
  const purge = () => ask({
    title: named`Purge ${name}?`,
    load: () => api.get(at),
    about: (now) => html`
      <strong>${named`This takes ${plural(now.messages_ready, 'ready message')} in ${name}, virtual host ${vhost}, and any that arrive before you confirm.`}</strong>
      <p>They are deleted for good.${now.messages_unacknowledged > 0 && ` The ${count(now.messages_unacknowledged)} that consumers hold are left alone.`}</p>`,
    action: 'Purge', done: 'Queue purged', submit: () => api.delete(`${at}/contents`),
  });
  const remove = () => ask({
    title: named`Delete ${name}?`,
    load: () => Promise.all([api.get(at), api.get(`${at}/bindings`)]),
    about: ([now, bindings]) => html`
      <strong>${named`${name}, in virtual host ${vhost}, holds ${plural(now.messages, isStream(now) ? 'record' : 'message')}.`}</strong>
      <p>They are deleted for good with the queue and its ${plural(bindings.filter(({ source }) => source).length, 'binding')}.
        ${now.consumers > 0 && ` This cancels ${plural(now.consumers, 'consumer')}.`}</p>`,
    done: 'Queue deleted', submit: () => api.delete(at).then(() => go(link('queues'))),
  });
  return html`
    <${Button} onClick=${() => publish({ vhost, queue: name })}>Publish<//>
    ${!queue.exclusive && html`<${Button} onClick=${() => changeArguments(queue)}>Change arguments<//>`}

    ${queue.state === 'paused'
      ? html`<${Button} kind="primary" onClick=${() => report(api.delete(`${at}/pause`), 'Queue resumed')}>Resume<//>`
      : html`<${Button} onClick=${pause}>Pause<//>`}
    ${isStream(queue)
      ? html`<${Button} onClick=${() => replay(queue, at)}>Replay<//>`
      : html`<${Button} kind="danger" onClick=${purge}>Purge<//>`}
    <${Button} kind="danger" onClick=${remove}>Delete queue<//>`;
}

const ConsumersOf = ({ queue }) => html`
  <${Card}>
    <${Table} columns=${consumerColumns} rows=${queue.consumer_details ?? []}
      empty=${html`<${Empty} title="No consumers">${isStream(queue) ? 'A stream keeps its records whether or not they are read.' : 'Messages wait here until a client subscribes.'}<//>`} />
  <//>
  <${TimedOut} vhost=${queue.vhost} queue=${queue.name} />`;

const BindingsOf = ({ queue: { vhost, name }, at }) => html`
  <${Bindings} title="Bound to" source="${at}/bindings" vhost=${vhost} to=${{ type: 'queue', name }} />`;

const TABS = { '': 'Summary', messages: 'Messages', consumers: 'Consumers', bindings: 'Bindings', policy: 'Policy' };
const VIEWS = new Map(Object.entries({ messages: Browser, consumers: ConsumersOf, bindings: BindingsOf, policy: QueuePolicy }));

export function Queue({ vhost, name, tab, query }) {
  const at = path`queues/${vhost}/${name}`;
  const resource = useResource(at, { every: 2000 });
  const { data } = resource;
  const history = useHistory(data);
  const View = VIEWS.get(tab) ?? (data && isStream(data) ? StreamSummary : Summary);
  return html`
    <${Page} title=${name} parent=${['Queues', link('queues')]}
      badges=${data && html`<${Badge} title="Virtual host">${vhost}<//><${Badge}>${data.type}<//><${Features} queue=${data} /><${StateBadge} state=${data.state} />`}
      actions=${data && can.change() && html`<${Actions} queue=${data} at=${at} />`}>
      <${Loaded} resource=${resource}>${(queue) => html`
        ${queue.state === 'paused' && html`<${Notice} tone="warn">This queue is paused: it takes messages, but delivers none.<//>`}
        ${queue.state === 'down' && html`<${Notice}>Too few of this queue’s nodes answer. It serves nobody, and its figures are unknown.<//>`}
        ${name.startsWith('amq.held.') && html`
          <${Notice} tone="warn">A <a href=${link('links')}>link</a> keeps here what it could not deliver yet. Its source no longer has these messages.<//>`}
                        ${queue.messages_reserved > 0 && html`<${Reserved} queue=${queue} at=${at} />`}
        ${queue.waiting && html`<${Notice} tone="warn">${queue.waiting.text}<//>`}
        <${Figures} of=${{
          ...(isStream(queue) ? { Records: count(queue.messages), 'Largest lag': count(queue.backlog), ...(queue.missed > 0 && { Missed: count(queue.missed) }) } : {
            Ready: count(queue.messages_ready),
            Unacknowledged: count(queue.messages_unacknowledged),
            'Oldest message': duration(queue.head_message_age_ms),
          }),
          Size: bytes(queue.message_bytes),
          Consumers: count(queue.consumers),
        }} />
        <${Tabs} base=${link('queues', vhost, name)} current=${tab} tabs=${TABS} />
        ${(queue.state !== 'down' || ![Browser, StreamSummary].includes(View)) && html`<${View} queue=${queue} at=${at} history=${history} query=${query} />`}`}
      <//>
    <//>`;
}
