import { parseExactly } from '../core/api.js';
import { html, useId } from '../core/view.js';
import { Button } from './page.js';

/** 60000 is a number and true a boolean; what is not JSON is text. */
function read(typed) {
  try {
    return parseExactly(typed);
  } catch {
    return typed;
  }
}

const write = (value) => (read(value) === value && typeof value === 'string' ? value : JSON.stringify(value));

export const toRows = (object = {}) => Object.entries(object).map(([key, value]) => [key, write(value)]);

export const fromRows = (rows) => Object.fromEntries(rows.filter(([key]) => key.trim()).map(([key, value]) => [key.trim(), read(value)]));

/** Keys and values, with a blank row at the end to type into. `keys` maps known keys to an example. */
export function PairsEditor({ name, rows, keys = {}, noun = 'key', onChange }) {
  const id = useId();
  const shown = [...rows, ['', '']];
  const edit = (i, row) => onChange(Object.assign([...rows], { [i]: row }));
  return html`
    ${shown.map(([key, value], i) => html`
      <div class="pair">
        <input name="${name}-key-${i}" aria-label=${noun} placeholder=${noun} list=${id} autocomplete="off" value=${key}
          onInput=${({ target }) => edit(i, [target.value, value])} />
        <input name="${name}-value-${i}" aria-label="Value" placeholder=${Object.hasOwn(keys, key) ? keys[key] : 'value'} autocomplete="off" value=${value}
          title=${'Put a number in "quotes" to make it text'} onInput=${({ target }) => edit(i, [key, target.value])} />
        <${Button} kind="quiet" aria-label="Remove ${key}" disabled=${i === rows.length} onClick=${() => onChange(rows.filter((row, j) => j !== i))}>×<//>
      </div>`)}
    <datalist id=${id}>${Object.keys(keys).map((key) => html`<option value=${key} />`)}</datalist>`;
}
