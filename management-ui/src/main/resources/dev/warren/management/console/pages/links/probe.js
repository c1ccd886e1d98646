import { closeDialog, openDialog } from '../../components/dialog.js';
import { Button } from '../../components/page.js';
import { Empty, Loaded } from '../../components/states.js';
import { Table } from '../../components/table.js';
import { State } from '../../components/values.js';
import { api } from '../../core/api.js';
import { refresh, useResource } from '../../core/resource.js';
import { html } from '../../core/view.js';

/** A failed check answers 503, with the same details. */
const check = (name) => api.get(`health/checks/${name}`).catch((error) => {
  if (error.status !== 503) throw error;
  return JSON.parse(error.text);
});

const whenRunning = ({ kind }) => (kind === 'webhook' ? 'Reads its queue, and no request is failing' : 'Connected at both ends');

async function findings(meshed) {
  const [links, mesh] = await Promise.all([api.get('links'), meshed && check('mesh')]);
  return [
    ...(mesh.links ?? []).map(({ site, vhost, error, round_trip_ms: millis }) =>
      ({ name: site, kind: 'mesh', vhost, state: error ? 'failed' : 'up', result: error ?? `There and back in ${millis.toFixed(1)} ms` })),
    ...links.filter(({ kind }) => kind !== 'mesh').map((link) => ({ ...link, result: link.state === 'running' ? whenRunning(link) : link.error })),
  ];
}

const COLUMNS = [
  { label: 'Link', key: 'name', class: 'name', show: (name, { kind, vhost }) => html`${name}<small>${kind} in ${vhost}</small>` },
  { label: 'State', key: 'state', show: (value) => html`<${State} value=${value} />` },
  { label: 'Result', key: 'result' },
];

function Probe({ meshed }) {
  const resource = useResource('probe', { every: 0, load: () => findings(meshed) });
  return html`
    <form class="wide">
      <h2>Probe</h2>
      <p class="muted">An event is sent both ways over each mesh link. Shovels, federation links and webhooks are asked for their state.</p>
      <${Loaded} resource=${resource}>${(rows) => html`<${Table} columns=${COLUMNS} rows=${rows} empty=${html`<${Empty} title="No links" />`} />`}<//>
      <footer class="actions">
        <${Button} onClick=${refresh}>Probe again<//>
        <${Button} kind="primary" onClick=${closeDialog}>Close<//>
      </footer>
    </form>`;
}

export const probe = (meshed) => openDialog('Probe', html`<${Probe} meshed=${meshed} />`);
