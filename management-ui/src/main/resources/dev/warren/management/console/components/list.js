import { withQuery } from '../core/api.js';
import { count, dig, text, visible } from '../core/format.js';
import { useResource, useVhostNames } from '../core/resource.js';
import { route, setQuery } from '../core/router.js';
import { can } from '../core/session.js';
import { html, useEffect } from '../core/view.js';
import { Button, Card } from './page.js';
import { SearchBox } from './search-box.js';
import { Empty, Loaded } from './states.js';
import { Table } from './table.js';

const PAGE_SIZE = 50;

const ONLY_PERMITTED = 'You see only those of the virtual hosts in which you have a permission.';

/** Values for a list's `limited`, by what the API asks of a user who is to see all of it. */
export const limitedTo = {
  seenVhosts: () => !can.monitor() && ONLY_PERMITTED,
  enteredVhosts: () => !can.seeEveryVhost() && ONLY_PERMITTED,
  own: () => !can.monitor() && 'You see only your own.',
};

/** Does to a whole list what the API does to those that it pages. */
function pageOf(all, columns, { q = '', sort, desc }, page) {
  const keys = columns.filter((column) => column?.key).map((column) => column.key);
  const items = all.filter((row) => keys.some((key) => text(dig(row, key) ?? '').toLowerCase().includes(q.toLowerCase())));
  const order = new Intl.Collator('en', { numeric: true }).compare;
  if (sort) items.sort((a, b) => order(dig(a, sort) ?? '', dig(b, sort) ?? '') * (desc ? -1 : 1));
  return { items: items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), filtered_count: items.length };
}

function VhostChoice({ value = '' }) {
  const names = useVhostNames();
  return (names.length > 1 || value) && html`
    <select aria-label="Virtual host" value=${value} onChange=${({ target }) => setQuery({ vhost: target.value, page: '' })}>
      <option value="">All virtual hosts</option>
      ${names.map((name) => html`<option value=${name}>${visible(name)}</option>`)}
    </select>`;
}

function Pager({ page, total }) {
  const last = Math.min(total, page * PAGE_SIZE);
  return html`
    <div class="pager">
      <span class="muted">${total > PAGE_SIZE ? `${count((page - 1) * PAGE_SIZE + 1)}–${count(last)} of ${count(total)}` : `${total} in all`}</span>
      ${total > PAGE_SIZE && html`
        <${Button} disabled=${page === 1} onClick=${() => setQuery({ page: page - 1 })}>Previous<//>
        <${Button} disabled=${last === total} onClick=${() => setQuery({ page: page + 1 })}>Next<//>`}
    </div>`;
}

/**
 * A live table with search, sorting and pages, all kept in the address. With `paged` the API does
 * that work and sends only `fields`, if given. `byVhost` offers to narrow `source` to one vhost.
 * A page that has loaded the rows for another use gives them as `resource`. `limited` says
 * what the list is narrowed to for this user, if it is.
 */
export function List({ source, noun, columns, paged, fields, byVhost, hint, rowKey, resource, limited }) {
  const { query } = route.use();
  const page = Math.max(1, parseInt(query.page, 10) || 1);
  const scoped = byVhost && query.vhost ? `${source}/${encodeURIComponent(query.vhost)}` : source;
  const own = useResource(resource ? null : withQuery(scoped, !paged ? {} : {
    page, page_size: PAGE_SIZE, name: query.q, sort: query.sort, sort_reverse: query.desc && 'true', columns: fields?.join(),
  }));
  const { data, previous, error } = resource ?? own;
  const loaded = data ?? previous;
  const shown = Array.isArray(loaded) ? pageOf(loaded, columns, query, page) : loaded;
  const pastTheEnd = page > 1 && (error?.status === 400 || (data && !shown.items.length));
  useEffect(() => {
    if (pastTheEnd) setQuery({ page: '' });
  }, [pastTheEnd]);

  function onSort({ key, numeric }) {
    const descending = key === query.sort ? !query.desc : numeric;
    setQuery({ sort: key, desc: descending ? 1 : '', page: '' });
  }
  const empty = query.q
    ? html`<${Empty} title="No ${noun} match “${query.q}”"><${Button} onClick=${() => setQuery({ q: '' })}>Clear the filter<//><//>`
    : html`<${Empty} title="No ${noun}${limited ? ' that you may see' : ''}">${limited || hint}<//>`;
  return html`
    <${Card}>
      <div class="toolbar">
        <${SearchBox} label="Filter ${noun}" value=${query.q} onSearch=${(q) => setQuery({ q, page: '' })} />
        ${byVhost && html`<${VhostChoice} value=${query.vhost} />`}
        ${shown?.filtered_count > 0 && html`<${Pager} page=${page} total=${shown.filtered_count} />`}
      </div>
      <${Loaded} resource=${{ data: shown, error }}>${({ items }) => html`
        <${Table} columns=${columns} rows=${items} rowKey=${rowKey} empty=${empty} sort=${query.sort} descending=${query.desc} onSort=${onSort} />
        ${limited && items.length > 0 && html`<p class="note">${limited}</p>`}`}
      <//>
    <//>`;
}
