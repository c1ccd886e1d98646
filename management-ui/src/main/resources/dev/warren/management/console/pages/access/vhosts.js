import { commaList, nameField } from '../../components/field.js';
import { openForm } from '../../components/form.js';
import { List } from '../../components/list.js';
import { Button, Page } from '../../components/page.js';
import { Badge, To } from '../../components/values.js';
import { api, create, path } from '../../core/api.js';
import { named, total } from '../../core/format.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';
import { Tags } from './users.js';

const NO_TYPE = 'default of the node';
const TYPES = [NO_TYPE, 'classic', 'quorum', 'stream'];

export const editVhost = (vhost) => openForm({
  title: vhost ? named`Edit ${vhost.name}` : 'New virtual host',
  fields: [
    nameField(vhost?.name),
    { name: 'description', label: 'Description', value: vhost?.description },
    { name: 'tags', label: 'Tags', value: vhost?.tags?.join(', '), hint: 'Separated by commas.' },
    { name: 'default_queue_type', label: 'Default queue type', options: TYPES, value: vhost?.metadata.default_queue_type },
    { name: 'tracing', label: 'Tracing', type: 'checkbox', value: vhost?.tracing, hint: 'copies every publish and delivery to amq.rabbitmq.trace' },
  ],
  action: vhost ? 'Save' : 'Create', done: 'Virtual host saved',
  async submit({ name, tags, description, tracing, default_queue_type: type }) {
    await (vhost ? api.put : create)(path`vhosts/${name}`, {
      description, tracing, tags: commaList(tags), default_queue_type: type === NO_TYPE ? 'undefined' : type,
    });
    go(link('vhosts', name));
  },
});

export const Protection = ({ vhost }) => vhost?.protected_from_deletion && html`<${Badge} tone="good">protected from deletion<//>`;

export const Tracing = ({ vhost }) => vhost?.tracing && html`<${Badge} tone="warn">tracing<//>`;

const COLUMNS = [
  { label: 'Virtual host', key: 'name', class: 'name', show: (name, vhost) => html`<${To} at=${['vhosts', name]} /> <${Protection} vhost=${vhost} /> <${Tracing} vhost=${vhost} />` },
  { label: 'Description', key: 'description' },
  { label: 'Tags', key: 'tags', show: (tags = []) => html`<${Tags} tags=${tags} />` },
  { label: 'Ready', key: 'messages_ready', numeric: true, show: (amount, { partial }) => total(amount, partial) },
  { label: 'Unacked', key: 'messages_unacknowledged', numeric: true, show: (amount, { partial }) => total(amount, partial) },
];

export const Vhosts = () => html`
  <${Page} title="Virtual hosts" actions=${can.administer() && html`<${Button} kind="primary" onClick=${() => editVhost()}>New virtual host<//>`}>
    <${List} source="vhosts" noun="virtual hosts" columns=${COLUMNS} rowKey=${({ name }) => name} hint="Clients need one to connect to." />
  <//>`;
