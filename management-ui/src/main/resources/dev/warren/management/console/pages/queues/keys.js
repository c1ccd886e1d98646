import { ask } from '../../components/form.js';
import { Button, Card } from '../../components/page.js';
import { Facts } from '../../components/values.js';
import { api, path } from '../../core/api.js';
import { count } from '../../core/format.js';
import { can } from '../../core/session.js';
import { html, useState } from '../../core/view.js';
import { openRecord } from './message.js';

const Erased = ({ answer: { key, records, erased_on: nodes, absent, scope } }) => html`
  <${Facts} of=${{
    'Erased key': `“${key}”`,
    Records: count(records),
    'Erased on': nodes.join(', '),
    Absent: absent.length ? `${absent.join(', ')}: each erases when it returns` : 'none',
    Scope: scope,
  }} />`;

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
    title: `Erase the key “${key}”?`,
    about: `Its records are erased for good from the stream ${queue.name} at this site, and from the files of its nodes. `
      + 'Copies in other queues and streams, at other sites, with consumers and in backups are not erased, and consumers are not told. '
      + 'This can take minutes, and goes on if you leave.',
    action: 'Erase', done: 'Key erased', submit: () => api.delete(route).then((answer) => setOutcome({ erased: answer })),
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
