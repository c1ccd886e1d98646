import { Notice } from '../components/states.js';
import { api, signedOutBecause } from '../core/api.js';
import { signIn, signOnFailure } from '../core/session.js';
import { startSignOn } from '../core/sign-on.js';
import { html, useEffect, useRef, useState } from '../core/view.js';

export function Login() {
  const [{ busy, error }, setProgress] = useState({ error: signOnFailure.get() });
  const [{ password, providers }, setChoices] = useState({});
  const ended = signedOutBecause.use();
  const form = useRef();
  useEffect(() => {
    api.get('login').then(setChoices, () => setChoices({ password: true, providers: [] }));
  }, []);
  useEffect(() => form.current.querySelector('input, button')?.focus(), [providers]);
  const showFailure = (failure) => setProgress({ error: failure.message });
  function onSubmit(event) {
    event.preventDefault();
    const { username, password: secret } = event.target.elements;
    setProgress({ busy: true });
    signIn(username.value, secret.value).catch(showFailure);
  }
  return html`
    <main class="login">
      <form class="card" onSubmit=${onSubmit} ref=${form}>
        <h1 class="brand"><img src="console/icon.svg" alt="" />Warren</h1>
        ${password && html`
          <label class="field"><span>User name</span><input name="username" autocomplete="username" required /></label>
          <label class="field"><span>Password</span><input name="password" type="password" autocomplete="current-password" required /></label>`}
        ${error ? html`<${Notice}>${error}<//>` : ended && html`<${Notice} tone="warn">You were signed out. ${ended}<//>`}
        ${password && html`<button class="primary" disabled=${busy}>Sign in</button>`}
        ${providers?.map(({ id, label }) => html`
          <button type="button" class=${password ? '' : 'primary'} onClick=${() => startSignOn(id).catch(showFailure)}>
            ${providers.length > 1 ? `Sign in to ${label}` : 'Use single sign-on'}
          </button>`)}
        ${password === false && !providers.length && html`<${Notice} tone="warn">This node takes no passwords over HTTP, and has no single sign-on.<//>`}
      </form>
    </main>`;
}
