// The queues and exchanges that a policy governs, or would govern.
import { closeDialog, openDialog } from '../components/dialog.js';
import { fromRows } from '../components/pairs-editor.js';
import { Button } from '../components/page.js';
import { Empty, Loaded, Notice } from '../components/states.js';
import { Table } from '../components/table.js';
import { Badge, To } from '../components/values.js';
import { api, path, withQuery } from '../core/api.js';
import { bytes, count, counted, duration, named, plural, some } from '../core/format.js';
import { useResource } from '../core/resource.js';
import { html, useState } from '../core/view.js';

const SHOWN = 200;
const DEEPEST = { page: 1, page_size: 500, sort: 'messages_ready', sort_reverse: true, columns: 'name,messages_ready,message_bytes_ready' };

const namesOf = (rows, kind) => rows.filter((row) => row.kind === kind).map(({ name }) => name);
const withEffect = (rows, wanted) => rows.filter(({ effect }) => effect === wanted);

/** Such as "2 queues (a, b) and 1 exchange (c)". */
function describe(rows) {
  const parts = ['queue', 'exchange'].filter((kind) => namesOf(rows, kind).length).map((kind) => counted(namesOf(rows, kind), kind));
  return parts.join(' and ') || 'nothing';
}

export function whatFallsBack(rows, { definition }) {
  const governed = withEffect(rows, 'governed');
  const others = [...new Set(governed.map((row) => row.other_policy).filter(Boolean))];
  return html`
    <strong>It governs ${describe(governed)}.</strong>
    ${governed.length > 0 && html`<p>${others.length ? `Where another policy matches, that applies at once, with its limits: ${some(others)}.` : 'No other policy takes its place.'}</p>`}
    ${governed.length > 0 && Object.keys(definition).some((key) => key.startsWith('federation-upstream')) && html`
      <p>Their federation links stop, and what waits upstream for an exchange is deleted.</p>`}`;
}

function effectOf(effect, { other_policy: other }) {
  const label = { governed: 'governed', shadowed: named`shadowed by ${other}`, released: 'no longer governed' }[effect];
  return html`<${Badge} tone=${effect === 'governed' ? 'good' : 'warn'}>${label}<//>`;
}

function MatchTable({ rows, showName }) {
  const [shown, setShown] = useState(SHOWN);
  const columns = [
    { label: 'Name', key: 'name', class: 'name', show: showName },
    { label: 'Kind', key: 'kind', class: 'muted' },
    { label: 'Effect', key: 'effect', show: effectOf },
  ];
  return html`
    <${Table} columns=${columns} rows=${rows.slice(0, shown)} empty=${html`<${Empty} title="Nothing matches it yet" />`} />
    ${rows.length > shown && html`<${Button} kind="quiet" onClick=${() => setShown(rows.length)}>Show the other ${count(rows.length - shown)}<//>`}`;
}

function Matches({ vhost, name, at }) {
  const showName = (object, { kind }) => html`<${To} at=${[`${kind}s`, vhost, object]} />`;
  return html`
    <form class="wide">
      <h2>${named`What ${name} matches`}</h2>
      <${Loaded} resource=${useResource(`${at}/matches`)}>${(rows) => html`<${MatchTable} rows=${rows} showName=${showName} />`}<//>
      <footer class="actions"><${Button} onClick=${closeDialog}>Close<//></footer>
    </form>`;
}

export const openMatches = ({ vhost, name }, at) => openDialog('Matches', html`<${Matches} vhost=${vhost} name=${name} at=${at} />`);

/** What the limits would remove from queues as they are now. */
function losses(rows, queues) {
  const limits = new Map(rows.filter(({ kind, effect }) => kind === 'queue' && effect !== 'shadowed').map((row) => [row.name, row]));
  return queues.flatMap(({ name, messages_ready: ready, message_bytes_ready: size }) => {
    const { drops_above: most, drops_above_bytes: mostBytes, drops_after_ms: mostAge, expires_after_ms: idle } = limits.get(name) ?? {};
    return [
      ready > most && named`the oldest ${plural(ready - most, 'message')} of ${name}`,
      size > mostBytes && named`about ${bytes(size - mostBytes)} of ${name}`,
      ready > 0 && mostAge >= 0 && named`those of the ${plural(ready, 'record')} of ${name} that are older than ${duration(mostAge)}`,
      ready > 0 && idle >= 0 && named`${name} with its ${plural(ready, 'message')} once it is unused for ${duration(idle)}`,
    ].filter(Boolean);
  });
}

async function previewOf(route, { vhost, name, priority, definition, ...rest }) {
  const body = { ...rest, priority: Number(priority), definition: fromRows(definition) };
  const at = path`${route}/${vhost}/${name.trim() ? name : 'new policy'}/preview`;
  // A definition that is still being typed must not hide what the pattern matches.
  const rows = await api.post(at, body).catch(() => api.post(at, { ...body, definition: { 'max-prefetch': 1 } }));
  return { rows, lost: losses(rows, (await api.get(withQuery(path`queues/${vhost}`, DEEPEST))).items) };
}

/** For the form of a policy, as it is typed. */
export function WouldGovern({ route, values }) {
  const { data, previous, error } = useResource(values.vhost ? JSON.stringify(values) : null, { every: 0, load: () => previewOf(route, values) });
  const { rows, lost } = data ?? previous ?? {};
  if (error) return html`<p class="muted">${error.message}</p>`;
  if (!rows) return null;
  const [shadowed, released] = [withEffect(rows, 'shadowed'), withEffect(rows, 'released')];
  return html`
    <div class="about" role="status">
      <strong>It would govern ${describe(withEffect(rows, 'governed'))}.</strong>
      ${shadowed.length > 0 && html`<p>Another policy ranks higher for ${describe(shadowed)}.</p>`}
      ${released.length > 0 && html`<p>It would no longer govern ${describe(released)}.</p>`}
      ${rows.length > 0 && html`<details><summary>List them</summary><${MatchTable} rows=${rows} /></details>`}
      ${lost.length > 0 && html`<${Notice}>Saving removes ${some(lost)}.<//>`}
    </div>`;
}
