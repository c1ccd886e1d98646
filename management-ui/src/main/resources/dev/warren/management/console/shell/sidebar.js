import { Icon } from '../components/icon.js';
import { Button } from '../components/page.js';
import { report } from '../components/toast.js';
import { Badge } from '../components/values.js';
import { user } from '../core/api.js';
import { compact, visible } from '../core/format.js';
import { can, signOut } from '../core/session.js';
import { theme, toggleTheme } from '../core/theme.js';
import { html } from '../core/view.js';
import { homeOf, visibleSections } from '../pages/registry.js';
import { openShortcuts } from './keyboard.js';
import { openSearch } from './search.js';

export function Sidebar({ current, overview }) {
  const other = theme.use() === 'dark' ? 'Light' : 'Dark';
  const entry = (section, i, all) => html`
    ${section.group !== all[i - 1]?.group && html`<h2>${section.group}</h2>`}
    <a href=${homeOf(section)} aria-current=${section === current ? 'page' : undefined}>
      <${Icon} shape=${section.icon} />${section.title}
      ${section.total && overview && html`<small>${compact(overview.object_totals?.[section.total])}</small>`}
    </a>`;
  return html`
    <aside class="sidebar">
      <a class="brand" href="#/"><img src="console/icon.svg" alt="" /><span>Warren<small>${overview?.cluster_name}</small></span></a>
      <${Button} kind="find" onClick=${openSearch}>Search<kbd>Ctrl K</kbd><//>
      <nav aria-label="Pages">${visibleSections().map(entry)}</nav>
      <footer>
        <div class="who">${visible(user.get()?.name)} ${!can.change() && html`<${Badge}>read-only<//>`}</div>
        <${Button} kind="quiet" title="${other} theme" onClick=${toggleTheme}>${other}<//>
        <${Button} kind="quiet" onClick=${openShortcuts}>Keys<//>
        <${Button} kind="quiet" onClick=${() => report(signOut())}>Sign out<//>
      </footer>
    </aside>`;
}
