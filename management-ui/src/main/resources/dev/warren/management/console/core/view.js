// The one place that knows the view libraries. Templates escape whatever is put into them.
import { h } from '../lib/preact.js';
import htm from '../lib/htm.js';

export const html = htm.bind(h);
export { render } from '../lib/preact.js';
export { useEffect, useErrorBoundary, useId, useLayoutEffect, useRef, useState } from '../lib/hooks.js';
