import { ask } from '../components/form.js';
import { Button, Card, Page } from '../components/page.js';
import { Empty, Loaded, Notice } from '../components/states.js';
import { Table } from '../components/table.js';
import { Badge, State } from '../components/values.js';
import { api, path } from '../core/api.js';
import { count, duration, plural } from '../core/format.js';
import { useResource } from '../core/resource.js';
import { can } from '../core/session.js';
import { html } from '../core/view.js';

const lag = (millis) => (millis < 10_000 ? `${count(millis)} ms` : duration(millis));

const promote = () => ask({
  title: 'Promote this site?',
  load: () => api.get('standby'),
  about: ({ state, lag_ms: behind }) => html`
    ${state === 'following' && html`<${Notice}>The primary is running. A switchover would lose nothing.<//>`}
    <p>This site starts to serve clients, without what the primary did in the last ${lag(behind)}. The old primary stops serving once it hears of this.</p>`,
  action: 'Promote', done: 'This site is the primary',
  submit: () => api.post('standby/promote', {}),
});

const switchOver = () => ask({
  title: 'Switch over?',
  about: 'The primary closes its clients, the standby catches up, and the two swap roles. Clients must then connect to the other site.',
  action: 'Switch over', done: 'Switched over',
  submit: () => api.post('standby/switchover', {}),
});

const forget = ({ name }) => ask({
  title: `Forget ${name}?`,
  about: 'Health checks, alerts and erasures no longer wait for it. It is listed again if it connects.',
  action: 'Forget', done: 'Standby forgotten',
  submit: () => api.delete(path`standby/standbys/${name}`),
});

const columns = (role) => [
  { label: 'Standby', key: 'name', class: 'name' },
  { label: 'State', show: ({ state }) => html`<${State} value=${state} />` },
  { label: 'Lag', show: ({ lag_ms: behind }) => lag(behind) },
  { label: 'Error', key: 'error' },
  role === 'primary' && can.administer()
    && { class: 'row-actions', show: (one) => one.state === 'down' && html`<${Button} kind="quiet" onClick=${() => forget(one)}>Forget<//>` },
];

export function Standby() {
  const status = useResource('standby');
  const { role, state } = status.data ?? {};
  return html`
    <${Page} title="Standby" about="A second site that follows this one, or the other way round" badges=${role && html`<${Badge}>this site is the ${role}<//>`}
      actions=${can.administer() && html`
        ${role === 'standby' && html`<${Button} onClick=${promote}>Promote<//>`}
        ${state === 'following' && html`<${Button} kind="primary" onClick=${switchOver}>Switch over<//>`}`}>
      ${status.data?.kept_queues > 0 && html`<${Notice} tone="warn">
        This site has ${plural(status.data.kept_queues, 'queue')} of messages that the primary may lack. Their names begin with <code>amq.kept.</code><//>`}
      ${status.data?.kept_definitions > 0 && html`<${Notice}>
        This site kept ${count(status.data.kept_definitions)} definitions that its successor lacked. Save them with <code>warren standby kept-definitions</code>.<//>`}
      <${Loaded} resource=${status}>${({ standbys }) => (standbys.length === 0
        ? html`<${Empty} title="No standby">Start an empty node or cluster in another data centre, with <code>standby.of</code> set to this site.<//>`
        : html`<${Card}><${Table} rows=${standbys} rowKey=${({ name }) => name} columns=${columns(role)} /><//>`)}
      <//>
    <//>`;
}
