// A field is {name, label, type, value, hint, required, fixed, trim, half, options, suggest, when(values)}.
import { parseExactly, withQuery } from '../core/api.js';
import { visible } from '../core/format.js';
import { useResource } from '../core/resource.js';
import { route } from '../core/router.js';
import { html, useId, useLayoutEffect } from '../core/view.js';
import { fromRows, PairsEditor, toRows } from './pairs-editor.js';

export function initialValue({ type, value, options }) {
  if (type === 'pairs' || type === 'text-pairs') return toRows(value);
  if (type === 'json') return value === undefined ? '' : JSON.stringify(value, null, 2);
  return value ?? (type === 'checkbox' ? false : options?.[0] ?? '');
}

export function submittedValue({ type, label, trim }, value) {
  if (trim && !value.trim()) throw new Error(`${label} is blank.`);
  if (trim) return value.trim();
  if (type === 'pairs' || type === 'text-pairs') return fromRows(value, type === 'text-pairs');
  if (type === 'number') return value === '' ? undefined : Number(value);
  try {
    return type === 'json' ? parseExactly(value) : value;
  } catch (error) {
    throw new Error(`${label} is not JSON: ${error.message}`);
  }
}

/** A choice among the names that a route lists. */
function NameChoice({ source, onChoose, ...input }) {
  const names = useResource(`${source}?columns=name`, { every: 0 }).data?.map(({ name }) => name) ?? [];
  useLayoutEffect(() => {
    if (!input.value && names.length) onChoose(names[0]);
  }, [names.length]);
  return html`<select ...${input}>${names.map((name) => html`<option value=${name}>${visible(name)}</option>`)}</select>`;
}

/** Completes a name from a list that may be far too long to load. */
function Completing({ source, ...input }) {
  const id = useId();
  const { data, previous } = useResource(withQuery(source, { page: 1, page_size: 12, name: input.value, columns: 'name' }), { every: 0 });
  return html`
    <input ...${input} list=${id} />
    <datalist id=${id}>${(data ?? previous)?.items.map(({ name }) => html`<option value=${name} />`)}</datalist>`;
}

function Control({ field: { name, type = 'text', required, fixed, options, source, suggest, placeholder }, values, onChange }) {
  const input = {
    name, required, placeholder, disabled: fixed, value: values[name], spellcheck: false,
    autocomplete: type === 'password' ? 'new-password' : 'off',
    [options || source ? 'onChange' : 'onInput']: ({ target }) => onChange(target.value),
  };
  if (fixed) return html`<input ...${input} value=${visible(input.value)} />`;
  if (options) return html`<select ...${input}>${options.map((option) => html`<option value=${option}>${option}</option>`)}</select>`;
  if (source) return html`<${NameChoice} ...${input} source=${source} onChoose=${onChange} />`;
  if (suggest) return html`<${Completing} ...${input} source=${suggest(values)} />`;
  if (type === 'json' || type === 'textarea') return html`<textarea rows="7" ...${input} />`;
  return html`<input type=${type} ...${input} />`;
}

export function Field({ field, values, onChange }) {
  const { name, label, type, hint, keys, half, trim, fixed } = field;
  // It may be meant, since a client can give a queue such a name.
  const padded = !type && !trim && !fixed && /^\s|\s$/.test(values[name]);
  const help = html`${padded && html`<small class="caution">This begins or ends with a space: ${visible(values[name])}</small>`}${hint && html`<small>${hint}</small>`}`;
  if (type === 'pairs' || type === 'text-pairs') {
    return html`<fieldset class="field"><legend>${label}</legend><${PairsEditor} name=${name} rows=${values[name]} keys=${keys} asText=${type === 'text-pairs'} onChange=${onChange} />${help}</fieldset>`;
  }
  if (type === 'checkbox') {
    return html`<label class="check"><input type="checkbox" name=${name} checked=${values[name]} onChange=${({ target }) => onChange(target.checked)} />${label}${help}</label>`;
  }
  return html`<label class="field ${half ? 'half' : ''}"><span>${label}</span><${Control} field=${field} values=${values} onChange=${onChange} />${help}</label>`;
}

/** Fixed for an object that exists; otherwise it starts at the vhost that the list shows. */
export const vhostField = (existing) => ({
  name: 'vhost', label: 'Virtual host', source: 'vhosts', required: true,
  fixed: existing !== undefined, value: existing ?? route.get().query.vhost,
});

/** A new name loses the spaces at its ends. */
export const nameField = (existing) => ({
  name: 'name', label: 'Name', required: true, fixed: existing !== undefined, trim: existing === undefined, value: existing,
});

export const commaList = (value) => value.split(',').map((item) => item.trim()).filter(Boolean);
