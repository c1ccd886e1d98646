import { api } from './api.js';

const KEPT = 'warren-sign-on';

/** The console's own address, as the browser sees it. */
export const home = () => location.origin + location.pathname.replace(/[^/]*$/, '');

/** Leaves for the provider's page. Only this tab keeps what is needed to come back. */
export async function startSignOn(provider) {
  const { location: address, state, verifier } = await api.post('login/start', { provider, console: home() });
  sessionStorage.setItem(KEPT, JSON.stringify({ provider, state, verifier, page: location.hash }));
  location.assign(address);
}

/** Completes a sign-on if the provider has just sent the browser back. */
export async function finishSignOn() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has('state')) return;
  const { provider, state, verifier, page = '' } = JSON.parse(sessionStorage.getItem(KEPT) ?? '{}');
  sessionStorage.removeItem(KEPT);
  history.replaceState(null, '', home());
  location.replace(page || '#/');
  if (answer.get('state') !== state) throw new Error('This sign-in was not begun in this tab. Try again.');
  if (!answer.has('code')) throw new Error(`The provider refused the sign-in: ${answer.get('error_description') ?? answer.get('error')}`);
  await api.post('login/finish', { provider, verifier, code: answer.get('code'), console: home() });
}
