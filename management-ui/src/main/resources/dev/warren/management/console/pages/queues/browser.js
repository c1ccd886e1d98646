import { Button, Card } from '../../components/page.js';
import { SearchBox } from '../../components/search-box.js';
import { Empty, Loaded } from '../../components/states.js';
import { numberColumn, Table } from '../../components/table.js';
import { Badge, None } from '../../components/values.js';
import { api, withQuery } from '../../core/api.js';
import { bytes, count, time } from '../../core/format.js';
import { refresh, useResource } from '../../core/resource.js';
import { setQuery } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html, useState } from '../../core/view.js';
import { JobButtons, QueueJobs } from './jobs.js';
import { deathOf, openMessage, parkedFor, previewOf } from './message.js';
import { useTicked } from './selection.js';
import { isDelayed, isStream } from './settings.js';

const PAGE_SIZE = 25;
const PREVIEW_BYTES = 400;
const SEARCH_MILLIS = 3000;

/** The API searches a stretch of the queue at a time; this goes on for a while if it finds nothing. */
async function findPage(at, after, search) {
  const deadline = Date.now() + SEARCH_MILLIS;
  let page = { next: after };
  do {
    const from = page.next;
    page = { from, ...(await api.get(withQuery(`${at}/messages`, { after: from, search, limit: PAGE_SIZE, truncate: PREVIEW_BYTES }))) };
  } while (!page.items.length && page.next && Date.now() < deadline);
  return page;
}

function Messages({ queue, at, search, after, ids, setIds, page: { items, next, from } }) {
  const here = items.map(({ id }) => id);
  const elsewhere = ids.filter((id) => !here.includes(id));
  const tickedHere = ids.length - elsewhere.length;
  const toggle = (id) => setIds(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
  const open = (message) => openMessage(at, message, items[items.indexOf(message) - 1]?.id ?? from, search);
  const columns = [
    can.change() && {
      class: 'select',
      label: html`<input type="checkbox" aria-label="Select this page" checked=${tickedHere === items.length} indeterminate=${tickedHere > 0 && tickedHere < items.length}
        onChange=${({ target }) => setIds(target.checked ? [...elsewhere, ...here] : elsewhere)} />`,
      show: ({ id }) => html`<input type="checkbox" aria-label="Select message ${id}" checked=${ids.includes(id)} onChange=${() => toggle(id)} />`,
    },
    isStream(queue) && { label: 'Offset', key: 'id', class: 'tight muted', show: (id) => id.split('-')[0] },
    { label: 'Body', class: 'preview', show: (message) => html`<button type="button" onClick=${() => open(message)}>${previewOf(message)}</button>` },
    search && { label: 'Found in', key: 'found', class: 'found', show: (found) => found && html`<${None}>${found.in}<//> <code>${found.text}</code>` },
    { label: 'Routing key', key: 'routing_key', class: 'clipped' },
    items.some((message) => message.origin_queue) && {
      label: 'Died in', key: 'origin_queue', class: 'tight',
      show: (origin, message) => (origin ? html`${origin} <${None}>${deathOf(message)}<//>` : html`<${None} />`),
    },
    items.some(parkedFor) && { label: 'Parked for', show: (none, message) => parkedFor(message) ?? html`<${None} />` },
    items.some(({ state }) => state !== 'ready') && { label: 'State', key: 'state', show: (state) => html`<${Badge} tone=${state === 'ready' ? '' : 'warn'}>${state}<//>` },
    items.some((message) => message.delivery_count) && numberColumn('Deliveries', 'delivery_count', count),
    numberColumn('Size', 'payload_bytes', bytes),
    { label: 'Published', key: 'published_at', class: 'tight muted', show: time },
    isDelayed(queue) && { label: 'Due', key: 'due_at', class: 'tight', show: time },
  ];
    const none = isDelayed(queue) ? 'No message is waiting' : 'This queue is empty';
  let empty = html`<${Empty} title=${after ? 'No more messages' : none}>Looking here never counts as a delivery.<//>`;
  if (search) empty = html`<${Empty} title=${next ? 'No match so far' : `No ${after ? 'further ' : ''}message contains “${search}”`}>${next && 'Next goes on searching.'}<//>`;
  return html`
    ${can.change() && items.length + ids.length > 0 && html`
      <${JobButtons} queue=${queue} at=${at} ids=${ids} unseen=${elsewhere.length} search=${search} untick=${() => setIds([])} />`}
    <${Table} columns=${columns} rows=${items} rowKey=${({ id }) => id} rowClass=${({ id }) => (ids.includes(id) ? 'selected' : undefined)} empty=${empty} />`;
}

/** Not polled: rows that move under the pointer cannot be read or selected. */
export function Browser({ queue, at, query: { q: search, after } }) {
  const [trail, setTrail] = useState([]);
  const [ids, setIds] = useTicked(at);
  const resource = useResource(withQuery(at, { after, search }), { every: 0, load: () => findPage(at, after, search) });
  function turn(to, behind) {
    setTrail(behind);
    setQuery({ after: to });
  }
  return html`
    <${QueueJobs} queue=${queue} />
    <${Card}>
      <div class="toolbar">
        <${SearchBox} label="Search messages" value=${search} onSearch=${(q) => { setTrail([]); setQuery({ q, after: '' }); }} />
        <div class="pager">
          <${Button} onClick=${refresh}>Refresh<//>
          <${Button} disabled=${!after} onClick=${() => turn(trail.at(-1), trail.slice(0, -1))}>${after && !trail.length ? 'First' : 'Previous'}<//>
          <${Button} disabled=${!resource.data?.next} onClick=${() => turn(resource.data.next, [...trail, after])}>Next<//>
        </div>
      </div>
      <${Loaded} resource=${resource}>${(page) => html`<${Messages} queue=${queue} at=${at} search=${search} after=${after} ids=${ids} setIds=${setIds} page=${page} />`}<//>
    <//>`;
}
