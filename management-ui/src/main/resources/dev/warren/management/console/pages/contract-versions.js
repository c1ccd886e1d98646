// A contract's history, its trial against a stream, and how it differs at other sites.
import { openForm } from '../components/form.js';
import { Button, Card } from '../components/page.js';
import { Notice } from '../components/states.js';
import { Table } from '../components/table.js';
import { None } from '../components/values.js';
import { api, path } from '../core/api.js';
import { count, named, plural, time, visible } from '../core/format.js';
import { useResource } from '../core/resource.js';
import { can } from '../core/session.js';
import { html, useEffect, useRef, useState } from '../core/view.js';

const EXAMPLES = 20;

const routeOf = ({ vhost, name }) => path`contracts/${vhost}/${name}`;

export const valueOf = ({ exchange, routing_key: key, mode, schema }) => ({ exchange, 'routing-key': key, mode, schema });

export const forceField = { name: 'force', type: 'checkbox', label: 'Force', hint: 'Even if it could refuse messages that were allowed.' };

const VERSIONS = [
  { label: 'Version', key: 'version', numeric: true },
  { label: 'Set', key: 'timestamp', show: (at, { user }) => (at ? html`${time(at)}<br /><${None}>${user ? visible(user) : 'imported'}<//>` : html`<${None} />`) },
  { label: 'Mode', key: 'mode', class: 'tight' },
  { label: 'Forced', key: 'breaking', show: (changes) => (changes.length ? changes.join('; ') : html`<${None} />`) },
];

const Versions = ({ values, facts }) => html`
  <${Table} columns=${VERSIONS} rows=${facts} />
  <pre>${JSON.stringify(facts.find(({ version }) => version === Number(values.version))?.schema, null, 2)}</pre>`;

export const showHistory = (contract) => openForm({
  title: named`Versions of ${contract.name}`,
  load: () => api.get(`${routeOf(contract)}/versions`),
  fields: [{ name: 'version', label: 'Version', type: 'number', required: true, value: Math.max(1, contract.version - 1) }, can.setPolicies() && forceField],
  Preview: Versions,
  possible: (versions) => can.setPolicies() && versions.length > 1,
  action: 'Roll back',
  done: 'Rolled back',
  submit: (values) => api.post(`${routeOf(contract)}/rollback`, values),
});

const VIOLATIONS = [{ label: 'Offset', key: 'offset', numeric: true }, { label: 'Field', key: 'path' }, { label: 'Reason', key: 'reason' }];

/** Tries the values of the contract's form on the stream that it names. */
export function Trial({ values }) {
  const [result, setResult] = useState();
  const run = useRef(0);
  useEffect(() => {
    setResult(undefined);
    return () => run.current++;
  }, [values.schema, values.stream, values.routing_key]);

  async function start() {
    const own = ++run.current;
    let sum = { checked: 0, violations: 0, first: [] };
    try {
      const value = valueOf({ ...values, mode: 'enforce', schema: JSON.parse(values.schema) });
      for (let range = {}; range && own === run.current;) {
        const part = await api.post(`${routeOf(values)}/trial`, { stream: values.stream, value, ...range });
        range = part.next !== null && { from: part.next, until: part.until };
        sum = { ...part, checked: sum.checked + part.checked, violations: sum.violations + part.violations, first: [...sum.first, ...part.first].slice(0, EXAMPLES) };
        if (own === run.current) setResult(sum);
      }
    } catch (failure) {
      if (own === run.current) setResult({ error: failure.message });
    }
  }
  return values.stream && html`
    <div class="actions"><${Button} disabled=${!values.name} onClick=${start}>Try on the stream<//></div>
    ${result?.error && html`<${Notice}>${result.error}<//>`}
    ${result?.breaking?.map((change) => html`<${Notice} tone="warn">Breaking change: ${change}<//>`)}
    ${result?.first && html`
      <p role="status">${count(result.violations)} of ${plural(result.checked, 'record')} would be refused${result.next === null ? '.' : ' so far…'}</p>
      <${Table} columns=${VIOLATIONS} rows=${result.first} />`}`;
}

const summary = (contract) => (contract
  ? html`${visible(contract.name)}, version ${contract.version}<br /><${None}>${visible(contract.exchange)} ${contract.routing_key}, ${contract.mode}<//>`
  : html`<${None} />`);

const DIFFERENCES = [
  { label: 'Site', key: 'site', class: 'name' },
  { label: 'Vhost', key: 'vhost', class: 'muted' },
  { label: 'Difference', key: 'difference' },
  { label: 'Here', key: 'here', show: summary },
  { label: 'There', key: 'there', show: summary },
];

export function SiteDifferences() {
  const rows = (useResource('mesh').data?.peers ?? [])
    .flatMap(({ name, vhost, contract_differences: differences }) => differences.map((difference) => ({ site: name, vhost, ...difference })));
  return rows.length > 0 && html`<${Card} title="Where other sites differ"><${Table} columns=${DIFFERENCES} rows=${rows} /><//>`;
}
