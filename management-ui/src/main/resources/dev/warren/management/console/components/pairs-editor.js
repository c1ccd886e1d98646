import { parseExactly } from '../core/api.js';
import { html, useId } from '../core/view.js';
import { Button } from './page.js';

const fits64Bits = (digits) => /^-?\d+$/.test(digits) && BigInt.asIntN(64, BigInt(digits)) === BigInt(digits);

/** 60000 is a number and true a boolean. What is not JSON is text, and so is a number that would change, such as 1.10. */
function read(typed) {
  try {
    const value = parseExactly(typed);
    const isNumber = typeof JSON.parse(typed) === 'number';
    const exact = JSON.stringify(value) === typed.trim() && (typeof value === 'number' || fits64Bits(typed.trim()));
    return isNumber && !exact ? typed : value;
  } catch {
    return typed;
  }
}

const write = (value) => (read(value) === value && typeof value === 'string' ? value : JSON.stringify(value));

export const toRows = (object = {}) => Object.entries(object).map(([key, value]) => [key, write(value)]);

/** Throws rather than leave out a row that was filled in. */
export function fromRows(rows, asText) {
  const entries = rows.filter(([key, value]) => key.trim() || value).map(([key, value]) => [key.trim(), value]);
  entries.forEach(([key, value], i) => {
    if (!key) throw new Error(`The value “${value}” has no key.`);
    if (entries.findIndex(([other]) => other === key) < i) throw new Error(`“${key}” is given twice.`);
  });
  return Object.fromEntries(entries.map(([key, value]) => [key, asText ? value : read(value)]));
}

/** Keys and values, with a blank row at the end to type into. `keys` maps known keys to an example. */
export function PairsEditor({ name, rows, keys = {}, noun = 'key', asText, onChange }) {
  const id = useId();
  const shown = [...rows, ['', '']];
  const edit = (i, row) => onChange(Object.assign([...rows], { [i]: row }));
  return html`
    ${shown.map(([key, value], i) => html`
      <div class="pair">
        <input name="${name}-key-${i}" aria-label=${noun} placeholder=${noun} list=${id} autocomplete="off" value=${key}
          onInput=${({ target }) => edit(i, [target.value, value])} />
        <input name="${name}-value-${i}" aria-label="Value" placeholder=${Object.hasOwn(keys, key) ? keys[key] : 'value'} autocomplete="off" value=${value}
          title=${asText ? undefined : 'Put a number in "quotes" to make it text'} onInput=${({ target }) => edit(i, [key, target.value])} />
        <${Button} kind="quiet" aria-label="Remove ${key}" disabled=${i === rows.length} onClick=${() => onChange(rows.filter((row, j) => j !== i))}>×<//>
      </div>`)}
    <datalist id=${id}>${Object.keys(keys).map((key) => html`<option value=${key} />`)}</datalist>`;
}
