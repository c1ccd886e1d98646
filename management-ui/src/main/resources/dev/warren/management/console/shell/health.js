import { Notice } from '../components/states.js';
import { majorityLost, partialAnswers } from '../core/api.js';
import { html } from '../core/view.js';

/** What is wrong with the node or its cluster, at the top of every page. */
export function Health({ overview: { error } }) {
  const lost = majorityLost.use();
  const partial = partialAnswers.use();
  // The overview covers the whole cluster, and so all that other answers miss at the same time.
  const missing = (partial.find(({ route }) => route === 'overview') ?? partial.at(-1))?.missing;
  if (error && !error.status) return html`<${Notice}>${error.message} Trying again…<//>`;
  return html`
    ${lost && html`
      <${Notice}>This node cannot reach a majority of its cluster. Until enough nodes are back it confirms no message and makes no change, and what it shows may be out of date.<//>`}
    ${missing && html`<${Notice} tone="warn">Figures and lists are incomplete: ${missing}.<//>`}`;
}
