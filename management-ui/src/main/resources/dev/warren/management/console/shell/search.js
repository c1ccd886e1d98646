import { closeDialog, openDialog } from '../components/dialog.js';
import { Icon } from '../components/icon.js';
import { api, withQuery } from '../core/api.js';
import { visible } from '../core/format.js';
import { go, link } from '../core/router.js';
import { html, useEffect, useState } from '../core/view.js';
import { homeOf, visibleSections } from '../pages/registry.js';

const PER_SECTION = 6;

const contains = (name, typed) => name.toLowerCase().includes(typed.toLowerCase());

async function objectsOf(section, typed) {
  const source = section.searches;
  const answer = await api.get(withQuery(source, { page: 1, page_size: PER_SECTION, name: typed, columns: 'name,vhost' })).catch(() => []);
  return (answer.items ?? answer).filter(({ name }) => contains(name, typed)).slice(0, PER_SECTION).map(({ name, vhost }) => ({
    section, name, note: vhost ? `${section.title} · ${visible(vhost)}` : section.title, href: link(source, ...(vhost ? [vhost] : []), name),
  }));
}

function Search() {
  const [typed, setTyped] = useState('');
  const [found, setFound] = useState({ typed: '', objects: [] });
  const [chosen, setChosen] = useState(0);
  useEffect(() => {
    let current = true;
    const timer = setTimeout(async () => {
      const searched = visibleSections().filter((section) => typed && section.searches);
      const objects = (await Promise.all(searched.map((section) => objectsOf(section, typed)))).flat();
      if (current) setFound({ typed, objects });
    }, 120);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [typed]);
  const pages = visibleSections().map((section) => ({ section, name: section.title, note: 'Page', href: homeOf(section) }));
  const results = [...pages, ...found.objects].filter(({ name }) => contains(name, typed));

  function onKeyDown(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!results.length || !(by || event.key === 'Enter')) return;
    event.preventDefault();
    if (by) {
      const next = (chosen + by + results.length) % results.length;
      setChosen(next);
      document.getElementById(`result-${next}`).scrollIntoView({ block: 'nearest' });
    } else {
      closeDialog();
      go((results[chosen] ?? results[0]).href);
    }
  }
  return html`
    <div class="search">
      <input name="search" role="combobox" aria-expanded="true" aria-controls="results" aria-activedescendant="result-${chosen}"
        aria-label="Search" placeholder="Find a queue, exchange, user or page" autocomplete="off" value=${typed} onKeyDown=${onKeyDown}
        onInput=${({ target }) => { setTyped(target.value); setChosen(0); }} />
      <div id="results" role="listbox">
        ${results.map(({ section, name, note, href }, i) => html`
          <a id="result-${i}" role="option" aria-selected=${i === chosen} href=${href} onClick=${closeDialog}>
            <${Icon} shape=${section.icon} />${visible(name)}<small>${note}</small>
          </a>`)}
        ${!results.length && html`<p class="empty">${found.typed === typed ? 'Nothing has that name.' : 'Searching…'}</p>`}
      </div>
    </div>`;
}

export const openSearch = () => openDialog('Search', html`<${Search} />`);
