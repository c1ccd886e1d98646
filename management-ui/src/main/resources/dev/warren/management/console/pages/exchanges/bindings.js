import { ask, openForm } from '../../components/form.js';
import { Button, Card } from '../../components/page.js';
import { SearchBox } from '../../components/search-box.js';
import { Empty, Loaded } from '../../components/states.js';
import { actionColumn, Table } from '../../components/table.js';
import { Badge, None, Pairs, To } from '../../components/values.js';
import { api, path } from '../../core/api.js';
import { count, named, visible } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { can } from '../../core/session.js';
import { html, useState } from '../../core/view.js';

const SHOWN = 100;

const between = ({ vhost, source, destination_type: type, destination }) => path`bindings/${vhost}/e/${source}/${type[0]}/${destination}`;

const bind = (vhost, from, to) => openForm({
  title: 'Add a binding',
  fields: [
    { name: 'source', label: 'From exchange', required: true, value: from, fixed: Boolean(from), suggest: () => path`exchanges/${vhost}` },
    { name: 'destination_type', label: 'To a', options: ['queue', 'exchange'], value: to?.type, fixed: Boolean(to) },
    { name: 'destination', label: 'Named', required: true, value: to?.name, fixed: Boolean(to), suggest: (values) => path`${values.destination_type}s/${vhost}` },
    { name: 'routing_key', label: 'Routing key', hint: 'On a topic exchange * stands for one word, and # for any number.' },
    { name: 'arguments', label: 'Arguments', type: 'pairs', keys: { 'x-match': 'all or any' } },
  ],
  action: 'Bind', done: 'Binding added',
  submit: (binding) => api.post(between({ vhost, ...binding }), { routing_key: binding.routing_key, arguments: binding.arguments }),
});

const unbind = (binding) => ask({
  title: named`Unbind ${binding.destination} from ${binding.source}?`,
  load: () => Promise.all(['', '/bindings/source'].map((part) => api.get(path`exchanges/${binding.vhost}/${binding.source}` + part))),
  about: ([exchange, all]) => html`
    <p>Messages that match this one binding stop going that way.</p>
    <${Pairs} of=${{ 'routing key': `“${binding.routing_key}”`, ...binding.arguments }} />
    ${all.length === 1 && html`<strong>It is the exchange’s last binding${exchange.auto_delete && ', so the exchange is deleted too'}.</strong>`}`,
  action: 'Unbind', done: 'Binding removed',
  submit: () => api.delete(between(binding) + path`/${binding.properties_key}`),
});

/** The bindings `from` an exchange or `to` a destination. */
export function Bindings({ title, source, vhost, from, to }) {
  const resource = useResource(source, { every: 10_000 });
  const [filter, setFilter] = useState('');
  const columns = [
    from
      ? { label: 'To', class: 'name', show: (row) => html`<${To} at=${[`${row.destination_type}s`, vhost, row.destination]} /> ${row.destination_type === 'exchange' && html`<${Badge}>exchange<//>`}` }
      : { label: 'Exchange', class: 'name', show: (row) => html`<${To} at=${['exchanges', vhost, row.source]} />` },
    { label: 'Routing key', key: 'routing_key', show: (key) => (key ? html`<code>${visible(key)}</code>` : html`<${None} />`) },
    { label: 'Arguments', key: 'arguments', show: (of) => html`<${Pairs} of=${of} />` },
    can.change() && actionColumn({ Unbind: unbind }),
  ];
  const hint = from ? 'What is published here reaches no queue.' : 'It gets only what is sent to it by name, through the default exchange.';
  const matches = (row) => row.source && [row.source, row.destination, row.routing_key].some((part) => part.includes(filter));
  return html`
    <${Card} title=${title} actions=${html`
      ${(resource.data?.length > 10 || filter) && html`<${SearchBox} label="Filter bindings" value=${filter} onSearch=${setFilter} />`}
      ${can.change() && html`<${Button} onClick=${() => bind(vhost, from, to)}>Add a binding<//>`}`}>
      <${Loaded} resource=${resource}>${(all) => {
        const rows = all.filter(matches);
        return html`
          <${Table} columns=${columns} rows=${rows.slice(0, SHOWN)} empty=${html`<${Empty} title=${filter ? 'No binding matches' : 'No bindings'}>${!filter && hint}<//>`} />
          ${rows.length > SHOWN && html`<p class="note">The first ${SHOWN} of ${count(rows.length)}. Filter to find the others.</p>`}`;
      }}<//>
    <//>`;
}
