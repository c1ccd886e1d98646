import { Button, Card } from '../../components/page.js';
import { fromRows, PairsEditor, toRows } from '../../components/pairs-editor.js';
import { Empty, Loaded, Notice } from '../../components/states.js';
import { toast } from '../../components/toast.js';
import { To } from '../../components/values.js';
import { api, parseExactly, path } from '../../core/api.js';
import { count, plural } from '../../core/format.js';
import { refresh, useResource } from '../../core/resource.js';
import { setQuery } from '../../core/router.js';
import { html, useState } from '../../core/view.js';
import { Graph } from './graph.js';
import { loadRoutes } from './routes.js';

const NAMED = 12;
const RELOAD_MILLIS = 10_000;

function headersIn(query) {
  try {
    return parseExactly(query.headers) ?? {};
  } catch {
    return {};
  }
}

function Probe({ query }) {
  const [key, setKey] = useState(query.key ?? '');
  const [rows, setRows] = useState(query.headers ? toRows(headersIn(query)) : null);
  function onSubmit(event) {
    event.preventDefault();
    try {
      setQuery({ probe: 1, key, headers: rows?.length ? JSON.stringify(fromRows(rows)) : '' });
      // The same question may have another answer by now.
      refresh();
    } catch (failure) {
      toast(failure.message, 'bad');
    }
  }
  return html`
    <form class="probe" onSubmit=${onSubmit}>
      <div class="actions">
        <input name="key" aria-label="Routing key" placeholder="Routing key" autocomplete="off" value=${key} onInput=${({ target }) => setKey(target.value)} />
        <button class="primary">Where would this go?</button>
        ${!rows && html`<${Button} kind="quiet" onClick=${() => setRows([])}>Add headers<//>`}
        ${query.probe && html`<${Button} kind="quiet" onClick=${() => setQuery({ probe: '', key: '', headers: '' })}>Clear<//>`}
      </div>
      ${rows && html`<${PairsEditor} name="headers" noun="header" rows=${rows} onChange=${setRows} />`}
    </form>`;
}

const Answer = ({ vhost, queues }) => (queues.length
  ? html`<${Notice} tone="good">It would reach ${plural(queues.length, 'queue')}: ${queues.slice(0, NAMED).map((queue, i) => html`${i > 0 && ', '}<${To} at=${['queues', vhost, queue]} />`)}
      ${queues.length > NAMED && ` and ${count(queues.length - NAMED)} more`}<//>`
  : html`<${Notice} tone="warn">It would reach no queue.<//>`);

/** Where this exchange leads, and which of those ways one message would take. Nothing is published. */
export function Routing({ vhost, name, query }) {
  const at = path`exchanges/${vhost}/${name}`;
  const isDefault = name === 'amq.default';
  const routes = useResource(isDefault ? null : at, { every: RELOAD_MILLIS, load: () => loadRoutes(vhost, name) });
  const message = { routing_key: query.key ?? '', headers: headersIn(query) };
  const probe = useResource(query.probe ? JSON.stringify(message) : null, { every: RELOAD_MILLIS, load: () => api.post(`${at}/route`, message) });
  return html`
    <${Card} title="Routing">
      <${Probe} query=${query} />
      ${probe.error && html`<${Notice}>${probe.error.message}<//>`}
      ${probe.data && !probe.error && html`<${Answer} vhost=${vhost} queues=${probe.data.queues} />`}
      ${isDefault
        ? html`<${Empty} title="The default exchange has no bindings">It sends each message to the queue that its routing key names.<//>`
        : html`<${Loaded} resource=${routes}>${(graph) => html`<${Graph} vhost=${vhost} routes=${graph} reached=${probe.error ? undefined : probe.data} />`}<//>`}
    <//>`;
}
