import { nameField, vhostField } from '../components/field.js';
import { ask, openForm } from '../components/form.js';
import { limitedTo, List } from '../components/list.js';
import { Button, Page, Tabs } from '../components/page.js';
import { actionColumn } from '../components/table.js';
import { Pairs } from '../components/values.js';
import { api, create, path } from '../core/api.js';
import { named } from '../core/format.js';
import { link } from '../core/router.js';
import { can } from '../core/session.js';
import { html } from '../core/view.js';
import { isLink, remove as removeLink } from './links/forms.js';

const routeOf = ({ component, vhost, name }) => (component ? path`parameters/${component}/${vhost}/${name}` : path`global-parameters/${name}`);

const edit = (global, parameter) => openForm({
  title: parameter ? named`Edit ${parameter.name}` : 'New parameter',
  fields: [
    nameField(parameter?.name),
    !global && { name: 'component', label: 'Component', required: true, value: parameter?.component, fixed: Boolean(parameter), placeholder: 'shovel' },
    !global && vhostField(parameter?.vhost),
    { name: 'value', label: 'Value', type: 'json', required: true, value: parameter?.value, hint: 'As JSON. A URI that you leave as it is keeps its hidden password.' },
  ],
  done: 'Parameter saved',
  submit: (values) => (parameter ? api.put : create)(routeOf(values), values),
});

const remove = (parameter) => (isLink(parameter) ? removeLink(parameter) : ask({
  title: named`Delete ${parameter.name}?`, about: 'What it sets up stops at once.', done: 'Parameter deleted', submit: () => api.delete(routeOf(parameter)),
}));

const showValue = (value) => (value?.constructor === Object ? html`<${Pairs} of=${value} />` : html`<code>${JSON.stringify(value)}</code>`);

export function Parameters({ tab }) {
  const global = tab === 'global';
  const allowed = can.setPolicies();
  const columns = [
    { label: 'Parameter', key: 'name', class: 'name' },
    !global && { label: 'Component', key: 'component', class: 'tight' },
    !global && { label: 'Vhost', key: 'vhost', class: 'muted' },
    { label: 'Value', key: 'value', show: showValue },
    allowed && actionColumn({ Edit: (parameter) => edit(global, parameter), Delete: remove }),
  ];
  return html`
    <${Page} title="Parameters" actions=${allowed && html`<${Button} kind="primary" onClick=${() => edit(global)}>New parameter<//>`}>
      <${Tabs} base=${link('parameters')} current=${tab} tabs=${{ '': 'Of virtual hosts', global: 'Global' }} />
      <${List} key=${tab} source=${global ? 'global-parameters' : 'parameters'} noun="parameters" columns=${columns} limited=${!global && limitedTo.enteredVhosts()}
        hint="Parameters are named settings that the whole cluster shares." />
    <//>`;
}
