import { Button, Card, Page } from '../components/page.js';
import { Notice } from '../components/states.js';
import { api, path } from '../core/api.js';
import { download } from '../core/download.js';
import { bytes, time } from '../core/format.js';
import { html, useEffect, useRef, useState } from '../core/view.js';

async function fetchPart(id, number) {
  const response = await fetch(path`api/backups/${id}/parts/${number}`, { cache: 'no-store', headers: { 'X-Requested-With': 'warren' } });
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).reason ?? `HTTP ${response.status}`);
  return response.blob();
}

export function Backup() {
  const [{ busy, backup, done = 0, error }, setState] = useState({});
  const left = useRef(false);
  useEffect(() => () => (left.current = true), []);

  async function take() {
    setState({ busy: true });
    let begun;
    try {
      begun = await api.post('backups');
      const parts = [];
      for (let size = 0; parts.length < begun.parts;) {
        if (left.current) return;
        parts.push(await fetchPart(begun.id, parts.length));
        size += parts.at(-1).size;
        setState({ busy: parts.length < begun.parts, backup: begun, done: size });
      }
      download(`warren-${new Date(begun.timestamp).toISOString().slice(0, 19).replaceAll(':', '')}.backup`, new Blob(parts));
    } catch (failure) {
      setState({ error: failure.message });
    } finally {
      // The broker also lets go of it by itself.
      if (begun) api.delete(path`backups/${begun.id}`).catch(() => {});
    }
  }
  return html`
    <${Page} title="Backup" about="All definitions and durable messages of the whole cluster, as of one moment. Traffic goes on meanwhile.">
      <${Card} title="Take a backup">
        <div class="stack">
          <p class="muted">The file holds messages and passwords, so keep it safe. The browser gathers all of it before it saves, so for a large one use <code>warren backup create FILE</code>.
            To restore it, run <code>warren backup restore FILE --data-dir DIR</code>.</p>
          <div class="actions">
            <${Button} kind="primary" disabled=${busy} onClick=${take}>Download a backup<//>
            ${backup && html`
              <progress aria-label="Fetched" max=${backup.bytes} value=${done} />
              <span role="status">${bytes(done)} of ${bytes(backup.bytes)}${backup.encrypted && ', encrypted'}, as of ${time(backup.timestamp)}</span>`}
          </div>
        </div>
        ${error && html`<${Notice}>${error}<//>`}
      <//>
    <//>`;
}
