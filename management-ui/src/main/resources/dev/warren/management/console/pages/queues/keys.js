import { ask } from '../../components/form.js';
import { Button, Card } from '../../components/page.js';
import { Facts } from '../../components/values.js';
import { api, path } from '../../core/api.js';
import { count, named, plural } from '../../core/format.js';
import { can } from '../../core/session.js';
import { html, useState } from '../../core/view.js';
import { openRecord } from './message.js';
import { countMessages } from './selection.js';

const COUNTING_MILLIS = 10_000;

const Erased = ({ answer: { key, records, erased_on: nodes, absent, scope } }) => html`
  <${Facts} of=${{
    Key: named`“${key}”`,
    'Records erased': records ? count(records) : 'none, since no record had this key',
    [records ? 'Erased on' : 'Files searched on']: nodes.join(', '),
    Absent: absent.length ? `${absent.join(', ')}: each erases when it returns` : 'none',
    Scope: scope,
  }} />`;

function extent({ count: records, total, next }, stream) {
  if (next) return named`At least ${count(records)} of the ${plural(total, 'record')} in ${stream}: it is too long to count them all now.`;
  return records ? named`${count(records)} of the ${plural(total, 'record')} in ${stream}.` : named`No record in ${stream} has this key.`;
}

/** Looks up or erases one key of a stream. */
export function Keys({ queue, at }) {
  const [key, setKey] = useState('');
  const [{ erased, error }, setOutcome] = useState({});
  // A query can hold any key, and a path cannot.
  const route = at + path`/keys?key=${key}`;
  function lookUp(event) {
    event.preventDefault();
    setOutcome({});
    api.get(route).then(openRecord, (failure) => setOutcome({ error: failure.message }));
  }
  const erase = () => ask({
    title: named`Erase the key “${key}”?`,
    load: (closed) => countMessages(at, { key }, AbortSignal.any([closed, AbortSignal.timeout(COUNTING_MILLIS)])),
    about: (facts) => html`
      <strong>${extent(facts, queue.name)}</strong>
      <p>The key’s records are erased for good from this stream at this site, and from the files of its nodes, which may still hold
        ${' '}some that retention removed. Copies in other queues and streams, at other sites, with consumers and in backups are not
        ${' '}erased, and consumers are not told. This can take minutes, and goes on if you leave.</p>`,
    action: 'Erase',
    done: ({ records }) => (records ? [`Erased ${plural(records, 'record')}`] : ['No record had that key', 'warn']),
    async submit() {
      const answer = await api.delete(route);
      setOutcome({ erased: answer });
      return answer;
    },
  });
  return html`
    <${Card} title="Keys">
      <form class="toolbar" onSubmit=${lookUp}>
        <input class="filter" name="record-key" aria-label="Key" placeholder="Key" autocomplete="off" value=${key} onInput=${({ target }) => setKey(target.value)} />
        <button>Look up</button>
        ${can.change() && html`<${Button} kind="danger" onClick=${erase}>Erase key<//>`}
      </form>
      ${error && html`<p class="note" role="status">${error}</p>`}
      ${erased && html`<${Erased} answer=${erased} />`}
    <//>`;
}
