import { ask } from '../components/form.js';
import { Button, Card, Page } from '../components/page.js';
import { Empty, Notice } from '../components/states.js';
import { Table } from '../components/table.js';
import { report } from '../components/toast.js';
import { Badge } from '../components/values.js';
import { api, path, send } from '../core/api.js';
import { download } from '../core/download.js';
import { count, indented, plural } from '../core/format.js';
import { useVhostNames } from '../core/resource.js';
import { html, useState } from '../core/view.js';

const SHOWN = 200;

const CHANGES = [
  { label: 'Change', key: 'action', show: (action) => html`<${Badge} tone=${action === 'create' ? 'good' : 'warn'}>${action}<//>` },
  { label: 'Kind', key: 'kind' },
  { label: 'Vhost', key: 'vhost', class: 'muted' },
  { label: 'Name', key: 'name', class: 'name' },
];

const routeFor = (vhost) => (vhost ? path`definitions/${vhost}` : 'definitions');

function Scope({ label, value, onChange }) {
  return html`
    <select aria-label=${label} value=${value} onChange=${({ target }) => onChange(target.value)}>
      <option value="">The whole cluster</option>
      ${useVhostNames().map((name) => html`<option value=${name}>Virtual host ${name}</option>`)}
    </select>`;
}

function Export() {
  const [vhost, setVhost] = useState('');
  const save = () => report(send('GET', routeFor(vhost)).then((json) => download('definitions.json', indented(json))));
  return html`
    <${Card} title="Export">
      <div class="stack">
        <p class="muted">The file holds password hashes and the passwords in URIs, so keep it safe. It holds no messages.</p>
        <div class="actions"><${Scope} label="What to export" value=${vhost} onChange=${setVhost} /><${Button} onClick=${save}>Download<//></div>
      </div>
    <//>`;
}

function Import() {
  const [draft, setDraft] = useState({ vhost: '', json: '' });
  const [checked, setChecked] = useState({});
  // A preview holds only for the very draft that it was made from.
  const { plan, error } = checked.draft === draft ? checked : {};
  const preview = () => api.post(`${routeFor(draft.vhost)}?dry_run=true`, draft.json)
    .then((answer) => setChecked({ draft, plan: answer }), (failure) => setChecked({ draft, error: failure.message }));
  const apply = () => ask({
    title: `Make ${plural(plan.changes.length, 'change')}?`, about: 'Users, permissions and policies of the same name are replaced.',
    action: 'Import', done: 'Definitions imported',
    submit: () => api.post(routeFor(draft.vhost), draft.json).then(() => setDraft({ ...draft, json: '' })),
  });
  const read = ({ target }) => target.files[0]?.text().then((json) => setDraft({ ...draft, json }));
  return html`
    <${Card} title="Import">
      <div class="stack">
        <div class="actions">
          <${Scope} label="Where to import" value=${draft.vhost} onChange=${(vhost) => setDraft({ ...draft, vhost })} />
          <input type="file" accept=".json,application/json" aria-label="Definitions file" onChange=${read} />
        </div>
        <textarea name="definitions" rows="8" aria-label="Definitions" placeholder="Or paste them here" spellcheck=${false} value=${draft.json}
          onInput=${({ target }) => setDraft({ ...draft, json: target.value })} />
        <div class="actions">
          <${Button} kind=${plan ? undefined : 'primary'} disabled=${!draft.json.trim()} onClick=${preview}>Preview changes<//>
          ${plan?.changes.length > 0 && html`<${Button} kind="primary" onClick=${apply}>Import<//>`}
        </div>
      </div>
      ${error && html`<${Notice}>${error}<//>`}
      ${plan?.warnings.map((warning) => html`<${Notice} tone="warn">${warning}<//>`)}
      ${plan && html`<${Table} columns=${CHANGES} rows=${plan.changes.slice(0, SHOWN)} empty=${html`<${Empty} title="Nothing would change">All of this is already in place.<//>`} />`}
      ${plan?.changes.length > SHOWN && html`<p class="note">And ${count(plan.changes.length - SHOWN)} more.</p>`}
    <//>`;
}

export const Definitions = () => html`
  <${Page} title="Definitions" about="Users, virtual hosts, queues, exchanges, bindings and policies, in RabbitMQ's JSON format.">
    <${Export} /><${Import} />
  <//>`;
