import { openForm } from '../../components/form.js';
import { Button, Card } from '../../components/page.js';
import { Facts } from '../../components/values.js';
import { api } from '../../core/api.js';
import { count } from '../../core/format.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';

/** The limits of a user or vhost. `names` maps each to its label. */
export function Limits({ at, limits = {}, names }) {
  const edit = () => openForm({
    title: 'Limits',
    fields: Object.entries(names).map(([name, label]) => ({ name, label, type: 'number', value: limits[name], placeholder: 'no limit' })),
    done: 'Limits saved',
    async submit(values) {
      for (const [name, value] of Object.entries(values).filter(([key, wanted]) => wanted !== limits[key])) {
        await (value === undefined ? api.delete(`${at}/${name}`) : api.put(`${at}/${name}`, { value }));
      }
    },
  });
  return html`
    <${Card} title="Limits" actions=${can.administer() && html`<${Button} onClick=${edit}>Set limits<//>`}>
      <${Facts} of=${Object.fromEntries(Object.entries(names).map(([name, label]) => [label, limits[name] >= 0 ? count(limits[name]) : 'no limit']))} />
    <//>`;
}
