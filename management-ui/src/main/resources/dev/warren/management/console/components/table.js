import { dig, visible } from '../core/format.js';
import { html } from '../core/view.js';
import { Button } from './page.js';

/**
 * A column is {label, key, show(value, row), numeric}. With `onSort`, one that has a key sorts by it.
 * `rowKey` keeps the focus on a row as it moves.
 */
export function Table({ columns, rows, rowKey, rowClass, sort, descending, onSort, empty }) {
  if (!rows.length) return empty;
  const shown = columns.filter(Boolean);
  const classOf = (column) => (column.numeric ? 'numeric' : column.class);
  const heading = (column) => html`
    <th class=${classOf(column)} aria-sort=${sort && column.key === sort ? (descending ? 'descending' : 'ascending') : undefined}>
      ${onSort && column.key ? html`<button type="button" onClick=${() => onSort(column)}>${column.label}</button>` : column.label}
    </th>`;
  const cell = (column, row) => {
    const value = column.key ? dig(row, column.key) : row;
    return html`<td class=${classOf(column)}>${column.show ? column.show(value, row) : visible(value)}</td>`;
  };
  return html`
    <div class="scroll">
      <table>
        <thead><tr>${shown.map(heading)}</tr></thead>
        <tbody>
          ${rows.map((row, i) => html`
            <tr key=${rowKey ? rowKey(row) : i} class=${rowClass?.(row)}>${shown.map((column) => cell(column, row))}</tr>`)}
        </tbody>
      </table>
    </div>`;
}

export const numberColumn = (label, key, format) => ({
  label,
  key,
  numeric: true,
  show: (value) => html`<span class=${value ? undefined : 'muted'}>${format(value)}</span>`,
});

/** A last column of buttons: `actions` maps each label to what it does with the row. */
export const actionColumn = (actions) => ({
  label: html`<span class="unseen">Actions</span>`,
  class: 'row-actions',
  show: (row) => Object.entries(actions).map(([label, act]) => html`<${Button} kind="quiet" onClick=${() => act(row)}>${label}<//>`),
});
