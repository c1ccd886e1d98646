import { commaList, nameField } from '../../components/field.js';
import { openForm } from '../../components/form.js';
import { List } from '../../components/list.js';
import { Button, Page } from '../../components/page.js';
import { numberColumn } from '../../components/table.js';
import { To } from '../../components/values.js';
import { api, create, path } from '../../core/api.js';
import { count } from '../../core/format.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';
import { Tags } from './users.js';

const TYPES = ['classic', 'quorum', 'stream'];

export const editVhost = (vhost) => openForm({
  title: vhost ? `Edit ${vhost.name}` : 'New virtual host',
  fields: [
    nameField(vhost?.name),
    { name: 'description', label: 'Description', value: vhost?.description },
    { name: 'tags', label: 'Tags', value: vhost?.tags?.join(', '), hint: 'Separated by commas.' },
    { name: 'default_queue_type', label: 'Default queue type', options: TYPES, value: TYPES.find((type) => type === vhost?.default_queue_type) },
  ],
  action: vhost ? 'Save' : 'Create', done: 'Virtual host saved',
  async submit({ name, tags, ...rest }) {
    await (vhost ? api.put : create)(path`vhosts/${name}`, { ...rest, tags: commaList(tags) });
    go(link('vhosts', name));
  },
});

const COLUMNS = [
  { label: 'Virtual host', key: 'name', class: 'name', show: (name) => html`<${To} at=${['vhosts', name]} />` },
  { label: 'Description', key: 'description' },
  { label: 'Tags', key: 'tags', show: (tags = []) => html`<${Tags} tags=${tags} />` },
  numberColumn('Ready', 'messages_ready', count),
  numberColumn('Unacked', 'messages_unacknowledged', count),
];

export const Vhosts = () => html`
  <${Page} title="Virtual hosts" actions=${can.administer() && html`<${Button} kind="primary" onClick=${() => editVhost()}>New virtual host<//>`}>
    <${List} source="vhosts" noun="virtual hosts" columns=${COLUMNS} rowKey=${({ name }) => name} hint="Clients need one to connect to." />
  <//>`;
