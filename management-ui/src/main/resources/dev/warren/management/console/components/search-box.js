import { html, useEffect, useRef, useState } from '../core/view.js';

/** Reports what was typed once typing pauses. The "/" key focuses it. */
export function SearchBox({ value = '', label, onSearch }) {
  const [typed, setTyped] = useState(null);
  const timer = useRef();
  useEffect(() => () => clearTimeout(timer.current), []);
  function onInput({ target }) {
    setTyped(target.value);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      onSearch(target.value);
      setTyped(null);
    }, 200);
  }
  return html`<input type="search" class="filter" placeholder=${label} aria-label=${label} value=${typed ?? value} onInput=${onInput} />`;
}
