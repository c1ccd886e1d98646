import { useHistory } from '../components/chart.js';
import { Dialogs } from '../components/dialog.js';
import { Page } from '../components/page.js';
import { Empty } from '../components/states.js';
import { Toasts } from '../components/toast.js';
import { user } from '../core/api.js';
import { useResource } from '../core/resource.js';
import { match, route } from '../core/router.js';
import { resume, useCurrentTags } from '../core/session.js';
import { html, render, useEffect, useErrorBoundary } from '../core/view.js';
import { sections } from '../pages/registry.js';
import { Health } from './health.js';
import { onKey } from './keyboard.js';
import { Login } from './login.js';
import { Sidebar } from './sidebar.js';

const Missing = () => html`
  <${Page} title="No such page"><${Empty} title="Nothing lives at this address"><a href="#/">Go to the overview</a><//><//>`;

function find(segments) {
  for (const section of sections) {
    for (const [pattern, View] of Object.entries(section.routes)) {
      const parameters = match(pattern, segments);
      if (parameters) return { section, View, parameters, pattern };
    }
  }
  return { View: Missing, parameters: {} };
}

/** Keeps a fault in one page from taking the navigation with it. */
function Guarded({ children }) {
  const [error] = useErrorBoundary((failure) => console.error(failure));
  return error ? html`<${Empty} title="This page could not be drawn">${error.message}<//>` : children;
}

function Console() {
  user.use();
  useCurrentTags();
  const { segments, query } = route.use();
  const { section, View, parameters, pattern } = find(segments);
  // Polled here, so that the overview's charts go on while other pages are open.
  const overview = useResource('overview', { every: 2000 });
  const history = useHistory(overview.data);
  // Another object is another page, with fresh state; another tab is not.
  const identity = JSON.stringify([pattern, { ...parameters, tab: undefined }]);
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  useEffect(() => {
    scrollTo(0, 0);
  }, [identity]);
  return html`
    <div class="shell">
      <${Sidebar} current=${section} overview=${overview.data} />
      <main>
        <${Health} overview=${overview} />
        <${Guarded} key=${identity}><${View} ...${parameters} query=${query} overview=${overview} history=${history} /><//>
      </main>
    </div>
    <${Dialogs} />
    <${Toasts} />`;
}

function App() {
  const who = user.use();
  return who !== undefined && (who ? html`<${Console} />` : html`<${Login} />`);
}

render(html`<${App} />`, document.getElementById('app'));
resume();
