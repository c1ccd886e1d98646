import { api, user } from './api.js';

const hasTag = (...tags) => tags.some((tag) => user.get()?.tags.includes(tag));

/** What to offer the user. The API enforces it. */
export const can = {
  monitor: () => hasTag('administrator', 'monitoring'),
  change: () => hasTag('administrator', 'policymaker', 'management'),
  setPolicies: () => hasTag('administrator', 'policymaker'),
  administer: () => hasTag('administrator'),
};

export const resume = () => api.get('whoami').then(user.set, () => user.set(null));

export const signIn = (username, password) => api.post('login', { username, password }).then(user.set);

/** Reloads, so that nothing of this user stays in memory. */
export const signOut = () => api.post('logout').then(() => location.reload());
