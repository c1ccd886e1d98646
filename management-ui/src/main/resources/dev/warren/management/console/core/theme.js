import { store } from './store.js';

const system = matchMedia('(prefers-color-scheme: dark)');

export const theme = store();

/** The system's theme, until the user picks one. */
function apply() {
  const chosen = localStorage.getItem('warren.theme') ?? (system.matches ? 'dark' : 'light');
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}

export function toggleTheme() {
  localStorage.setItem('warren.theme', theme.get() === 'dark' ? 'light' : 'dark');
  apply();
}

system.addEventListener('change', apply);
apply();
