// Shovels, federation upstreams, mesh peers and webhooks are parameters. A form keeps the keys that it has no field for.
import { nameField, vhostField } from '../../components/field.js';
import { ask, openForm } from '../../components/form.js';
import { api, create, path } from '../../core/api.js';
import { counted, named, plural } from '../../core/format.js';
import { totals } from './sites.js';

const routeOf = (component, { vhost, name }) => path`parameters/${component}/${vhost}/${name}`;

const without = (object, keys) => Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));

const uriField = (name, label, value, more) => ({
  name, label, required: true, value: [value[name] ?? []].flat().join(' '), placeholder: 'amqps://user:password@host/vhost', ...more,
});

function uris(text) {
  const all = text.trim().split(/\s+/);
  return all.length > 1 ? all : all[0];
}

const ADDRESS = 'AMQP 1.0 address';

/** One end of a shovel is a queue, an exchange or an address. */
function endFields(end, title, value, kinds) {
  const kind = `${end}-kind`;
  const is = (wanted) => (values) => values[kind] === wanted;
  const given = `${end}-address` in value ? ADDRESS : ['queue', 'exchange'].find((each) => `${end}-${each}` in value);
  return [
    uriField(`${end}-uri`, `${title} URI`, value, { hint: 'amqp:///vhost is this broker. Put spaces between URIs to try each in turn.' }),
    { name: kind, label: title, options: [...kinds, ADDRESS], value: given ?? (`${end}-uri` in value ? kinds.at(-1) : kinds[0]), half: true },
    { name: `${end}-queue`, label: 'Queue', required: true, value: value[`${end}-queue`], when: is('queue'), half: true },
    { name: `${end}-exchange`, label: 'Exchange', value: value[`${end}-exchange`], when: is('exchange'), half: true },
    { name: `${end}-exchange-key`, label: 'Routing key', value: value[`${end}-exchange-key`], when: is('exchange'), placeholder: end === 'src' ? 'Every key, on a topic exchange' : 'As published' },
    { name: `${end}-address`, label: 'Address', required: true, value: value[`${end}-address`], when: is(ADDRESS), placeholder: '/queues/name', half: true },
  ];
}

/** An end has the protocol amqp10 exactly if it has an address. */
function withProtocols(value) {
  const isAmqp10 = (end) => `${end}-address` in value;
  const stale = ['src', 'dest'].filter((end) => value[`${end}-protocol`] === 'amqp10').map((end) => `${end}-protocol`);
  return { ...without(value, stale), ...Object.fromEntries(['src', 'dest'].filter(isAmqp10).map((end) => [`${end}-protocol`, 'amqp10'])) };
}

const SECTIONS = { 'dest-properties': 'Properties to set', 'dest-application-properties': 'Application properties to set', 'dest-message-annotations': 'Annotations to set' };

function loginOf(value) {
  if (value['bearer-token']) return 'bearer';
    if (value['client-id']) return 'oauth2';
  return value.username ? 'basic' : 'none';
}

const backlogOf = (links) => plural(links.some(({ backlog }) => typeof backlog !== 'number') ? undefined : totals(links).backlog, 'waiting message');

/** The component of the parameter that defines each kind of link. */
const COMPONENTS = { shovel: 'shovel', federation: 'federation-upstream', mesh: 'mesh-peer', webhook: 'webhook' };

export const defines = ({ component, vhost, name }, link) => component === COMPONENTS[link.kind] && vhost === link.vhost && name === link.name;

/** A federation link is named "exchange OURS from UPSTREAM", with "(THEIRS)" added if that name differs. */
const feeds = ({ component, name }, link) => component === COMPONENTS.federation && link.kind === 'federation' && `${link.name} (`.includes(` from ${name} (`);

export const isLink = ({ component }) => Object.values(COMPONENTS).includes(component);

const KINDS = {
  shovel: {
    noun: 'shovel',
    gone: (links, value) => ('src-exchange' in value
      ? `It stops at once, and its buffer is deleted for good, with ${backlogOf(links)}.`
      : `It stops at once, with ${backlogOf(links)}. They stay in its source queue, or go to amq.parked if it has already stored them here.`),
    fields: (value) => [
      ...endFields('src', 'Source', value, ['queue', 'exchange']),
      ...endFields('dest', 'Destination', value, ['queue', 'exchange', 'as published']),
      ...Object.entries(SECTIONS).map(([name, label]) => ({
        name, label, type: name === 'dest-properties' ? 'text-pairs' : 'pairs', value: value[name], when: (values) => values['dest-kind'] === ADDRESS,
      })),

    ],
    keys: { 'ack-mode': 'on-confirm', 'on-unroutable': 'hold', 'src-prefetch-count': 'messages', 'reconnect-delay': 'seconds', 'dest-add-forward-headers': 'true', 'src-delete-after': 'never' },
  },
  'federation-upstream': {
    noun: 'upstream',
    about: 'A policy with federation-upstream or federation-upstream-set links exchanges and queues to it.',
    gone(links, value) {
      const buffered = value['resource-cleanup-mode'] === 'never' ? [] : links.filter(({ destination }) => destination.exchange);
      return `This stops ${counted(links.map(({ destination }) => destination.exchange || destination.queue), 'link')} at once.`
        + (buffered.length ? ` The upstream’s queues for these exchanges are deleted for good, with ${backlogOf(buffered)}.` : '');
    },
    fields: (value) => [
      uriField('uri', 'URI', value, { hint: 'Put spaces between URIs to try each in turn.' }),
      { name: 'exchange', label: 'Exchange there', value: value.exchange, placeholder: 'The same name', half: true },
      { name: 'queue', label: 'Queue there', value: value.queue, placeholder: 'The same name', half: true },
    ],
    keys: { 'max-hops': 'number', 'prefetch-count': 'messages', expires: 'ms', 'message-ttl': 'ms', 'ack-mode': 'on-confirm', 'reconnect-delay': 'seconds' },
  },
  'mesh-peer': {
    noun: 'mesh peer',
    about: 'Its name is the other site’s cluster name. One side dials, and the link carries both directions.',
    fields: (value) => [uriField('uri', 'URI', value)],
  },
  webhook: {
    noun: 'webhook',
    about: 'Each message of the queue is posted to the URL, and tried again until the answer is 2xx or the queue’s delivery limit is reached.',
    gone: (links) => `It stops at once. Its queue keeps ${backlogOf(links)}.`,
    fields: (value) => [
      { name: 'queue', label: 'Queue', required: true, value: value.queue },
      { name: 'url', label: 'URL', required: true, value: value.url, placeholder: 'https://host/path' },
      { name: 'secret', label: 'Signing secret', type: 'password', value: value.secret, placeholder: 'Unsigned', half: true },
      { name: 'login', label: 'Login', options: ['none', 'bearer', 'basic', 'oauth2'], value: loginOf(value), half: true },
      { name: 'bearer-token', label: 'Token', type: 'password', required: true, value: value['bearer-token'], when: ({ login }) => login === 'bearer' },
      { name: 'username', label: 'User', required: true, value: value.username, when: ({ login }) => login === 'basic', half: true },
      { name: 'password', label: 'Password', type: 'password', value: value.password, when: ({ login }) => login === 'basic', half: true },
      ...[
        { name: 'token-endpoint', label: 'Token endpoint', required: true, placeholder: 'https://host/token' },
        { name: 'client-id', label: 'Client', required: true, half: true },
        { name: 'client-secret', label: 'Client secret', type: 'password', required: true, half: true },
        { name: 'scope', label: 'Scope', half: true },
        { name: 'audience', label: 'Audience', half: true },
        { name: 'token-cacertfile', label: 'Authorities of the token endpoint', placeholder: 'The JDK’s' },
      ].map((field) => ({ ...field, value: value[field.name], when: ({ login }) => login === 'oauth2' })),

    ],
    keys: { concurrency: 'requests', timeout: 'ms', 'retry-backoff': 'ms', 'retry-backoff-max': 'ms', cacertfile: 'path', verify: 'verify_peer', 'stream-offset': 'first' },
  },
};

/** Edits a parameter, or with none makes a new one. */
export function edit(component, parameter) {
  const { noun, about, fields, keys } = KINDS[component];
  const stored = parameter?.value ?? {};
  const own = fields(stored);
  const others = without(stored, own.map(({ name }) => name));
  openForm({
    title: parameter ? named`Edit ${parameter.name}` : `New ${noun}`,
    about,
    fields: [
      { ...nameField(parameter?.name), half: true },
      { ...vhostField(parameter?.vhost), half: true },
      ...own,
      keys && { name: 'more', label: 'More keys', type: 'pairs', keys, value: others },
    ],
    done: `Saved the ${noun}`,
    submit({ vhost, name, more = others, ...given }) {
      const entries = Object.entries(without(given, ['src-kind', 'dest-kind', 'login']))
        .filter(([key, text]) => (key in SECTIONS ? Object.keys(text).length : text !== '' || stored[key] === ''))
        .map(([key, text]) => [key, key.endsWith('uri') ? uris(text) : text]);
      return (parameter ? api.put : create)(routeOf(component, { vhost, name }), { value: withProtocols({ ...more, ...Object.fromEntries(entries) }) });
    },
  });
}

/** Without its parameter alone, a peer's queue would go on filling. */
export const removePeer = ({ vhost, name }) => ask({
  title: named`Remove ${name}?`,
  load: async () => (await api.get('mesh')).peers.filter((peer) => peer.vhost === vhost && peer.name === name).map(({ out }) => out),
  about: (lanes) => `Its subscriptions are deleted for good, with ${backlogOf(lanes)}. Remove this site there too: one that still dials comes back.`,
  action: 'Remove',
  done: 'Removed the mesh peer',
  submit: () => api.delete(path`mesh/${vhost}/${name}`),
});

export const remove = (parameter) => parameter.component === 'mesh-peer' ? removePeer(parameter) : ask({
  title: named`Delete ${parameter.name}?`,
  load: async () => (await api.get(path`links/${parameter.vhost}`)).filter((link) => defines(parameter, link) || feeds(parameter, link)),
  about: (links) => KINDS[parameter.component].gone(links, parameter.value),
  done: `Deleted the ${KINDS[parameter.component].noun}`,
  submit: () => api.delete(routeOf(parameter.component, parameter)),
});
