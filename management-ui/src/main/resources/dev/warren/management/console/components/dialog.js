import { store } from '../core/store.js';
import { html, useEffect, useLayoutEffect, useRef } from '../core/view.js';

const current = store(null);
let opened = 0;

export const openDialog = (label, content) => current.set({ label, content, key: ++opened });
export const closeDialog = () => current.set(null);

function Modal({ label, content }) {
  const element = useRef();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog.showModal();
    return () => dialog.close();
  }, []);
  return html`<dialog ref=${element} aria-label=${label} onCancel=${closeDialog}>${content}</dialog>`;
}

export function Dialogs() {
  const dialog = current.use();
  useEffect(() => {
    addEventListener('hashchange', closeDialog);
    return () => {
      removeEventListener('hashchange', closeDialog);
      closeDialog();
    };
  }, []);
  return dialog && html`<${Modal} ...${dialog} />`;
}
