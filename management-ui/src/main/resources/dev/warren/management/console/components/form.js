import { refresh } from '../core/resource.js';
import { html, useState } from '../core/view.js';
import { closeDialog, openDialog } from './dialog.js';
import { Field, initialValue, submittedValue } from './field.js';
import { Button } from './page.js';
import { Notice } from './states.js';
import { toast } from './toast.js';

function Form({ title, about, fields, action, danger, submit, done }) {
  const [values, setValues] = useState(() => Object.fromEntries(fields.map((field) => [field.name, initialValue(field)])));
  const [{ busy, error }, setProgress] = useState({});
  const shown = fields.filter((field) => field.when?.(values) ?? true);

  async function onSubmit(event) {
    event.preventDefault();
    const dialog = event.target.closest('dialog');
    setProgress({ busy: true });
    try {
      await submit(Object.fromEntries(shown.map((field) => [field.name, submittedValue(field, values[field.name])])));
      if (dialog.open) closeDialog();
      if (done) toast(done);
    } catch (failure) {
      if (dialog.open) setProgress({ error: failure.message });
      else toast(failure.message, 'bad');
    }
    refresh();
  }
  return html`
    <form onSubmit=${onSubmit}>
      <h2>${title}</h2>
      ${about && html`<p class="muted">${about}</p>`}
      ${shown.map((field) => html`
        <${Field} key=${field.name} field=${field} values=${values} onChange=${(value) => setValues((last) => ({ ...last, [field.name]: value }))} />`)}
      ${error && html`<${Notice}>${error}<//>`}
      <footer class="actions">
        <${Button} onClick=${closeDialog}>Cancel<//>
        <button class=${danger ? 'primary danger' : 'primary'} disabled=${busy}>${busy ? 'Working…' : action}</button>
      </footer>
    </form>`;
}

/** Asks for `fields` (see field.js) and gives them to `submit`. A failure keeps the form open. */
export const openForm = ({ fields = [], action = 'Save', ...form }) =>
  openDialog(form.title, html`<${Form} ...${form} action=${action} fields=${fields.filter(Boolean)} />`);

/** The question before something destructive. The focus starts on Cancel. */
export const ask = (form) => openForm({ action: 'Delete', danger: true, ...form });
