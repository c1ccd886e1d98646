import { limitedTo, List } from '../../components/list.js';
import { Button, Card, Page, Tabs } from '../../components/page.js';
import { Notice } from '../../components/states.js';
import { actionColumn, numberColumn } from '../../components/table.js';
import { report } from '../../components/toast.js';
import { Figures, Pairs, State, toneOf } from '../../components/values.js';
import { api, path } from '../../core/api.js';
import { count, plural, rate, visible } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { link as addressOf } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';
import { defines, edit, remove, removePeer } from './forms.js';
import { lag, SiteMap } from './map.js';
import { probe } from './probe.js';
import { causeOf, siteOf, sitesOf, totals } from './sites.js';

const TABS = { '': 'Map', upstreams: 'Federation upstreams', peers: 'Mesh peers' };

const routeOf = ({ vhost, kind, name }) => path`links/${vhost}/${kind}/${name}`;

function Actions({ link, parameters }) {
  if (link.caller) {
    return can.administer() && actionColumn({ Delete: removePeer }).show(link);
  }
  // A link from a file has no parameter, and is edited in its file.
  const parameter = parameters?.find((each) => defines(each, link));
  const route = routeOf(link);
  const editable = parameter && (!['webhook', 'mesh'].includes(link.kind) || can.administer());
  const actions = {
    ...(editable && { Edit: () => edit(parameter.component, parameter), Delete: () => remove(parameter) }),
    ...(link.state === 'paused'
      ? { Resume: () => report(api.delete(`${route}/pause`), `Resumed ${link.name}`) }
      : { Pause: () => report(api.put(`${route}/pause`), `Paused ${link.name}`), Restart: () => report(api.post(`${route}/restart`), `Restarted ${link.name}`) }),
  };
  return actionColumn(actions).show(link);
}

function endColumn(label, key, home) {
  const show = (end) => html`<span title=${end.uri}>${siteOf(end, home) ?? home}</span><small>${visible(end.exchange || end.queue)}</small>`;
  return { label, key, class: 'link-end', show };
}

function showState(state, { kind, vhost, error, parked, skipped, exactly_once: once }) {
  // A webhook runs on after a message has failed for good, and the reason is still of use.
  const past = kind === 'webhook' && error ? `Last error: ${causeOf(error)}` : '';
  const note = toneOf(state) === 'bad'
    ? html`<small class="error" title=${error}>${causeOf(error)}</small>`
    : state === 'running' && html`<small title=${past}>${once ? 'exactly once' : past}</small>`;
  return html`
    <${State} value=${state} />${note}
    ${parked > 0 && html`<small><a href=${addressOf('queues', vhost, 'amq.parked', 'messages')}>${count(parked)} parked so far</a></small>`}
    ${skipped > 0 && html`<small>${count(skipped)} skipped so far</small>`}`;
}

/** A peer that dials this site runs its link there, so it has figures here and can only be removed. */
const rowOfCaller = ({ vhost, name, state, error, out }) =>
  ({ kind: 'mesh', vhost, name, state, error, source: {}, destination: { site: name }, ...out, parked: 0, caller: true });

const authorOf = ({ author, author_expires_at: expiry }) =>
  author && html`<small>by ${visible(author)}${expiry && `, whose token ends ${new Date(expiry).toLocaleString()}`}</small>`;

const linkColumns = (home, parameters) => [
  { label: 'Link', key: 'name', class: 'name', show: (name, link) => html`${visible(name)}<small>${link.kind} in ${visible(link.vhost)}</small>${authorOf(link)}` },
  endColumn('From', 'source', home),
  endColumn('To', 'destination', home),
  { label: 'State', key: 'state', class: 'link-state', show: showState },
  numberColumn('Rate', 'rate', rate),
  numberColumn('Backlog', 'backlog', count),
  numberColumn('Lag', 'lag_ms', lag),
  can.setPolicies() && { ...actionColumn({}), class: 'row-actions link-actions', show: (link) => html`<${Actions} link=${link} parameters=${parameters} />` },
];

const Parked = ({ peer: { vhost, name, in: inward, out } }) => html`
  ${inward?.parked > 0 && html`
    <${Notice} tone="warn">This site has parked ${plural(inward.parked, 'event')} from ${name}: ${inward.parked_reason}
      ${' '}<a href=${addressOf('queues', vhost, 'amq.parked', 'messages')}>Parked messages</a><//>`}
  ${out?.parked > 0 && html`<${Notice} tone="warn">${name} has parked ${plural(out.parked, 'event')} from this site, to be redriven there: ${out.parked_reason}<//>`}`;

function Overview({ mesh, query: { vhost, q: chosen } }) {
  const { data, error } = useResource(vhost ? path`links/${vhost}` : 'links');
  const peers = mesh?.peers.filter((peer) => !vhost || peer.vhost === vhost) ?? [];
  const listed = (peer) => data.some((link) => link.kind === 'mesh' && link.vhost === peer.vhost && link.name === peer.name);
  const links = data ? [...data, ...peers.filter((peer) => !listed(peer)).map(rowOfCaller)] : [];
  const home = useResource('cluster-name', { every: 0 }).data?.name ?? '';
  const parameters = useResource(can.setPolicies() ? 'parameters' : null, { every: 10_000 }).data;
  const { sites, within } = sitesOf(links, peers, home);
  const total = totals(links);
  const running = links.filter(({ state }) => state === 'running').length;
  return html`
    ${mesh?.missing?.length > 0 && html`
      <${Notice} tone="warn">Events are not relayed, so these sites need a link of their own: ${mesh.missing.map((pair) => pair.join(' and ')).join('; ')}.<//>`}
    ${peers.map((peer) => html`<${Parked} peer=${peer} />`)}
    ${links.length > 0 && html`
      <${Figures} of=${{ Running: `${running} of ${links.length}`, Forwarding: rate(total.rate), Backlog: count(total.backlog), 'Longest lag': lag(total.lag) }} />`}
    ${sites.length + within.length > 0 && html`<${Card}><${SiteMap} home=${home} sites=${sites} within=${within} chosen=${chosen} /><//>`}
    <${List} resource=${{ data: data && links, error }} noun="links" byVhost rowKey=${routeOf} columns=${linkColumns(home, parameters)} limited=${limitedTo.seenVhosts()}
      hint="A shovel moves messages to or from another broker. Federation and the mesh share exchanges between sites. A webhook posts a queue to a URL." />`;
}

function Definitions({ component, noun, hint }) {
  const columns = [
    { label: 'Name', key: 'name', class: 'name' },
    { label: 'Vhost', key: 'vhost', class: 'muted' },
    { label: 'Definition', key: 'value', show: (of) => html`<${Pairs} of=${of} />` },
    (component !== 'mesh-peer' || can.administer()) && actionColumn({ Edit: (parameter) => edit(component, parameter), Delete: remove }),
  ];
  return html`<${List} key=${component} source="parameters/${component}" noun=${noun} byVhost columns=${columns} hint=${hint} limited=${limitedTo.enteredVhosts()} />`;
}

export function Links({ tab, query }) {
  const mesh = useResource('mesh').data;
  const allowed = can.setPolicies();
  const actions = html`
    <${Button} onClick=${() => probe(mesh?.peers?.length > 0)}>Probe<//>
    ${can.administer() && html`
      <${Button} onClick=${() => edit('webhook')}>New webhook<//>
      <${Button} onClick=${() => edit('mesh-peer')}>New mesh peer<//>`}
    ${allowed && html`
      <${Button} onClick=${() => edit('federation-upstream')}>New upstream<//>
      <${Button} kind="primary" onClick=${() => edit('shovel')}>New shovel<//>`}`;
  const content = {
    upstreams: html`<${Definitions} component="federation-upstream" noun="upstreams" hint="An upstream is a broker whose exchanges or queues feed those that a policy chooses here." />`,
    peers: html`<${Definitions} component="mesh-peer" noun="mesh peers" hint="Peers from the settings file, and those that dial this site, are on the map only." />`,
  };
  return html`
    <${Page} title="Links" actions=${actions}>
      ${allowed && html`<${Tabs} base=${addressOf('links')} current=${tab} tabs=${TABS} />`}
      ${content[tab] ?? html`<${Overview} mesh=${mesh} query=${query} />`}
    <//>`;
}
