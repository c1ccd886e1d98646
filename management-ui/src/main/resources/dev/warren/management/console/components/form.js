import { refresh } from '../core/resource.js';
import { html, useEffect, useState } from '../core/view.js';
import { closeDialog, openDialog } from './dialog.js';
import { Field, initialValue, submittedValue } from './field.js';
import { Button } from './page.js';
import { Notice } from './states.js';
import { toast } from './toast.js';

/** What `load` found, once. It is told when the form has closed, so that a long count can stop. */
function useFacts(load) {
  const [state, setState] = useState({ known: !load });
  useEffect(() => {
    const closing = new AbortController();
    load?.(closing.signal).then((facts) => setState({ known: true, facts }), (failure) => setState({ failure: failure.message }));
    return () => closing.abort();
  }, []);
  return state;
}

function Form({ title, about, load, possible, fields, adjust, Preview, action, danger, submit, done }) {
  const [values, setValues] = useState(() => Object.fromEntries(fields.map((field) => [field.name, initialValue(field)])));
  const [{ busy, error }, setProgress] = useState({});
  const { known, facts, failure: unknownBecause } = useFacts(load);
  const explanation = typeof about === 'function' ? known && about(facts) : about;
  const change = (name, value) => setValues((last) => ({ ...last, [name]: value, ...adjust?.({ ...last, [name]: value }, last) }));
  const shown = fields.filter((field) => field.when?.(values) ?? true);

  async function onSubmit(event) {
    event.preventDefault();
    const dialog = event.target.closest('dialog');
    setProgress({ busy: true });
    try {
      const result = await submit(Object.fromEntries(shown.map((field) => [field.name, submittedValue(field, values[field.name])])), facts);
      if (dialog.open) closeDialog();
      if (typeof done === 'function') toast(...done(result));
      else if (done) toast(done);
    } catch (failure) {
      if (dialog.open) setProgress({ error: failure.message });
      else toast(failure.message, 'bad');
    }
    refresh();
  }
  return html`
    <form onSubmit=${onSubmit}>
      <h2>${title}</h2>
      ${!known && !unknownBecause && html`<p class="muted" role="status">Finding out what this affects…</p>`}
      ${explanation && html`<div class="about">${explanation}</div>`}
      ${shown.map((field) => html`
        <${Field} key=${field.name} field=${field} values=${values} onChange=${(value) => change(field.name, value)} />`)}
      ${Preview && known && html`<${Preview} values=${values} facts=${facts} />`}
      ${(error ?? unknownBecause) && html`<${Notice}>${error ?? unknownBecause}<//>`}
      <footer class="actions">
        <${Button} onClick=${closeDialog}>Cancel<//>
        <button class=${danger ? 'primary danger' : 'primary'} disabled=${busy || !known || possible?.(facts) === false}>${busy ? 'Working…' : action}</button>
      </footer>
    </form>`;
}

/**
 * Asks for `fields` (see field.js) and gives them to `submit`. A failure keeps the form open.
 *
 * load:    finds the facts that `about`, `possible`, `Preview` and `submit` are given; the form waits for them
 * adjust:  given the values after and before an edit, returns those that must follow it
 * Preview: a component that says what the `values` would do
 * done:    a message, or a function from the result of `submit` to a message and its tone
 */
export const openForm = ({ fields = [], action = 'Save', ...form }) =>
  openDialog(form.title, html`<${Form} ...${form} action=${action} fields=${fields.filter(Boolean)} />`);

/** The question before something destructive, which says how many and which. The focus starts on Cancel. */
export const ask = (form) => openForm({ action: 'Delete', danger: true, ...form });
