import { html } from '../core/view.js';

/** Draws an SVG path on a 16 by 16 grid. */
export const Icon = ({ shape }) => html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${shape} /></svg>`;
