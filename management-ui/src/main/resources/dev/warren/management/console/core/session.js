import { api, user } from './api.js';
import { refresh, useResource } from './resource.js';
import { finishSignOn, home } from './sign-on.js';
import { store } from './store.js';
import { useEffect } from './view.js';

const hasTag = (...tags) => tags.some((tag) => user.get()?.tags.includes(tag));

/** The tag `viewer` overrules every other. */
const mayChangeAs = (...tags) => !hasTag('viewer') && hasTag(...tags);

/** What to offer the user. The API enforces it. */
export const can = {
  monitor: () => hasTag('administrator', 'monitoring', 'viewer'),
  seeEveryVhost: () => hasTag('administrator', 'viewer'),
  change: () => mayChangeAs('administrator', 'policymaker', 'monitoring', 'management'),
  setPolicies: () => mayChangeAs('administrator', 'policymaker'),
  administer: () => mayChangeAs('administrator'),
};

/** Keeps what is offered in step with the user's tags, which an administrator may change. */
export function useCurrentTags() {
  const { data } = useResource('whoami');
  useEffect(() => {
    if (data && user.get() && JSON.stringify(data) !== JSON.stringify(user.get())) {
      user.set(data);
      refresh();
    }
  }, [data]);
}

/** Why the single sign-on that has just ended let nobody in. */
export const signOnFailure = store();

export const resume = () => finishSignOn()
  .catch((failure) => signOnFailure.set(failure.message))
  .then(() => api.get('whoami'))
  .then(user.set, () => user.set(null));

export const signIn = (username, password) => api.post('login', { username, password }).then(user.set);

/** Reloads, so that nothing of this user stays in memory, or ends the session with the provider too. */
export const signOut = () => api.post('logout', { console: home() })
  .then((next) => (next ? location.assign(next.location) : location.reload()));
