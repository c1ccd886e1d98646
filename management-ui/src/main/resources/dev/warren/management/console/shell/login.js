import { Notice } from '../components/states.js';
import { signedOutBecause } from '../core/api.js';
import { signIn } from '../core/session.js';
import { html, useEffect, useRef, useState } from '../core/view.js';

export function Login() {
  const [{ busy, error }, setProgress] = useState({});
  const ended = signedOutBecause.use();
  const first = useRef();
  useEffect(() => first.current.focus(), []);
  function onSubmit(event) {
    event.preventDefault();
    const { username, password } = event.target.elements;
    setProgress({ busy: true });
    signIn(username.value, password.value).catch((failure) => setProgress({ error: failure.message }));
  }
  return html`
    <main class="login">
      <form class="card" onSubmit=${onSubmit}>
        <h1 class="brand"><img src="console/icon.svg" alt="" />Warren</h1>
        <label class="field"><span>User name</span><input name="username" autocomplete="username" required ref=${first} /></label>
        <label class="field"><span>Password</span><input name="password" type="password" autocomplete="current-password" required /></label>
        ${error ? html`<${Notice}>${error}<//>` : ended && html`<${Notice} tone="warn">You were signed out. ${ended}<//>`}
        <button class="primary" disabled=${busy}>Sign in</button>
      </form>
    </main>`;
}
