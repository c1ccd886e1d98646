import { ask } from '../components/form.js';
import { Button, Card, Page } from '../components/page.js';
import { Empty, Notice } from '../components/states.js';
import { Table } from '../components/table.js';
import { report } from '../components/toast.js';
import { Badge } from '../components/values.js';
import { api, path, send } from '../core/api.js';
import { download } from '../core/download.js';
import { count, indented, plural, some, visible } from '../core/format.js';
import { useVhostNames } from '../core/resource.js';
import { html, useRef, useState } from '../core/view.js';

const SHOWN = 200;

const CHANGES = [
  { label: 'Change', key: 'action', show: (action) => html`<${Badge} tone=${action === 'create' ? 'good' : 'warn'}>${action}<//>` },
  { label: 'Kind', key: 'kind' },
  { label: 'Vhost', key: 'vhost', class: 'muted' },
  { label: 'Name', key: 'name', class: 'name' },
];

const LISTS = ['users', 'vhosts', 'permissions', 'topic_permissions', 'global_parameters', 'parameters', 'policies', 'exchanges', 'queues', 'bindings'];

function NoChange({ json, warnings }) {
  const file = JSON.parse(json);
  if (!LISTS.some((list) => file[list]?.length)) {
    return html`<${Empty} title="This holds no definitions">A definitions file has lists such as queues, exchanges and users.<//>`;
  }
  return html`<${Empty} title="Nothing would change">${warnings.length ? 'See the warnings above.' : 'All of this is already in place.'}<//>`;
}

function Consequences({ plan: { changes, warnings } }) {
  const replaced = changes.filter(({ action }) => action === 'update').map(({ kind, name }) => `${kind.replaceAll('_', ' ')} ${visible(name)}`);
  return html`
    <strong>${count(changes.length - replaced.length)} new, ${count(replaced.length)} replaced${replaced.length > 0 && `: ${some(replaced)}`}.</strong>
    ${changes.some(({ kind }) => kind.endsWith('policy')) && html`<p>Policies apply at once, so a lower length limit removes messages that are already queued.</p>`}
    ${warnings.map((warning) => html`<${Notice} tone="warn">${warning}<//>`)}`;
}

/** Windows PowerShell redirects output as UTF-16. */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder({ 0xff: 'utf-16le', 0xfe: 'utf-16be' }[bytes[0]] ?? 'utf-8').decode(bytes);
}

const routeFor = (vhost) => (vhost ? path`definitions/${vhost}` : 'definitions');

function Scope({ label, value, onChange }) {
  return html`
    <select aria-label=${label} value=${value} onChange=${({ target }) => onChange(target.value)}>
      <option value="">The whole cluster</option>
      ${useVhostNames().map((name) => html`<option value=${name}>Virtual host ${visible(name)}</option>`)}
    </select>`;
}

function Export() {
  const [vhost, setVhost] = useState('');
  const [target, setTarget] = useState('');
  const [warnings, setWarnings] = useState([]);
  const save = () => report(send('GET', routeFor(vhost) + (target && `?for=${target}`)).then((json) => {
    setWarnings(JSON.parse(json).warnings ?? []);
    download('definitions.json', indented(json));
  }));
  return html`
    <${Card} title="Export">
      <div class="stack">
        <p class="muted">The file holds password hashes and the passwords in URIs, so keep it safe. It holds no messages.</p>
        <div class="actions">
          <${Scope} label="What to export" value=${vhost} onChange=${setVhost} />
          <select name="for" aria-label="Which broker will import it" value=${target} onChange=${(event) => setTarget(event.target.value)}>
            <option value="">For Warren</option>
            <option value="rabbitmq">For RabbitMQ 4</option>
            <option value="rabbitmq3">For RabbitMQ 3</option>
          </select>
          <${Button} onClick=${save}>Download<//>
        </div>
      </div>
      ${warnings.slice(0, SHOWN).map((warning) => html`<${Notice} tone="warn">${warning}<//>`)}
      ${warnings.length > SHOWN && html`<p class="note">The file lists ${count(warnings.length - SHOWN)} more.</p>`}
    <//>`;
}

function Import() {
  const [draft, setDraft] = useState({ vhost: '', json: '' });
  const chooser = useRef();
  const [checked, setChecked] = useState({});
  // A preview holds only for the very draft that it was made from.
  const { plan, error } = checked.draft === draft ? checked : {};
  const preview = () => api.post(`${routeFor(draft.vhost)}?dry_run=true`, draft.json)
    .then((answer) => setChecked({ draft, plan: answer }), (failure) => setChecked({ draft, error: failure.message }));
  const apply = () => ask({
    title: `Make ${plural(plan.changes.length, 'change')}?`, about: html`<${Consequences} plan=${plan} />`,
    action: 'Import', done: 'Definitions imported',
    submit: () => api.post(routeFor(draft.vhost), draft.json).then(() => setDraft({ vhost: draft.vhost, json: '' })),
  });
  function read({ target }) {
    const [file] = target.files;
    // A browser reports no change when the file that it holds is chosen again.
    target.value = '';
    if (file) report(textOf(file).then((json) => setDraft((last) => ({ ...last, json, file: file.name }))));
  }
  return html`
    <${Card} title="Import">
      <div class="stack">
        <div class="actions">
          <${Scope} label="Where to import" value=${draft.vhost} onChange=${(vhost) => setDraft({ ...draft, vhost })} />
          <input type="file" hidden accept=".json,application/json" ref=${chooser} onChange=${read} />
          <${Button} onClick=${() => chooser.current.click()}>Choose a file<//>
          ${draft.file && html`<span class="muted">Read from ${draft.file}</span>`}
        </div>
        <textarea name="definitions" rows="8" aria-label="Definitions" placeholder="Or paste them here" spellcheck=${false} value=${draft.json}
          onInput=${({ target }) => setDraft({ vhost: draft.vhost, json: target.value })} />
        <div class="actions">
          <${Button} kind=${plan ? undefined : 'primary'} disabled=${!draft.json.trim()} onClick=${preview}>Preview changes<//>
          ${plan?.changes.length > 0 && html`<${Button} kind="primary" onClick=${apply}>Import<//>`}
        </div>
      </div>
      ${error && html`<${Notice}>${error}<//>`}
      ${plan?.warnings.map((warning) => html`<${Notice} tone="warn">${warning}<//>`)}
      ${plan && html`<${Table} columns=${CHANGES} rows=${plan.changes.slice(0, SHOWN)} empty=${html`<${NoChange} json=${draft.json.trim()} warnings=${plan.warnings} />`} />`}
      ${plan?.changes.length > SHOWN && html`<p class="note">And ${count(plan.changes.length - SHOWN)} more.</p>`}
    <//>`;
}

export const Definitions = () => html`
  <${Page} title="Definitions" about="Users, virtual hosts, queues, exchanges, bindings and policies, in RabbitMQ's JSON format.">
    <${Export} /><${Import} />
  <//>`;
