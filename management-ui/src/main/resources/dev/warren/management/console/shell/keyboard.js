import { closeDialog, openDialog } from '../components/dialog.js';
import { Button } from '../components/page.js';
import { go } from '../core/router.js';
import { toggleTheme } from '../core/theme.js';
import { html } from '../core/view.js';
import { homeOf, visibleSections } from '../pages/registry.js';
import { openSearch } from './search.js';

function stepRow(by) {
  const rows = [...document.querySelectorAll('main tbody tr')].filter((row) => row.querySelector('a, button'));
  const at = rows.indexOf(document.activeElement.closest('tr'));
  rows[at < 0 ? 0 : at + by]?.querySelector('a, button').focus();
}

function focusFilter() {
  const filter = document.querySelector('main .filter');
  if (filter) filter.select();
  else openSearch();
}

const KEYS = {
  '/': ['Filter this list', focusFilter],
  j: ['Next row', () => stepRow(1)],
  k: ['Previous row', () => stepRow(-1)],
  x: ['Select this message', () => document.activeElement.closest('tr')?.querySelector('[type=checkbox]')?.click()],
  t: ['Light or dark', toggleTheme],
  '?': ['These keys', openShortcuts],
};

export function openShortcuts() {
  const keys = [
    ['Ctrl K', 'Search everything'],
    ...Object.entries(KEYS).map(([key, [meaning]]) => [key, meaning]),
    ...visibleSections().filter(({ key }) => key).map(({ key, title }) => [`g ${key}`, title]),
  ];
  openDialog('Keys', html`
    <form>
      <h2>Keys</h2>
      <div class="shortcuts">${keys.map(([key, meaning]) => html`<div>${meaning}<kbd>${key}</kbd></div>`)}</div>
      <footer class="actions"><${Button} onClick=${closeDialog}>Close<//></footer>
    </form>`);
}

let going = false;

export function onKey(event) {
  if (document.querySelector('dialog')) return;
  if (event.key === 'k' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    openSearch();
  } else if (event.key === 'ArrowDown' && event.target.matches('.filter')) {
    event.preventDefault();
    stepRow(1);
  } else if (!event.ctrlKey && !event.metaKey && !event.altKey && !event.target.matches('input:not([type=checkbox]), textarea, select')) {
    const section = going && visibleSections().find(({ key }) => key === event.key);
    going = !going && event.key === 'g';
    if (section) go(homeOf(section));
    else if (KEYS[event.key]) {
      event.preventDefault();
      KEYS[event.key][1]();
    }
  }
}
