// Messages from the browser's side, and the progress bar.
import {createElement} from "./dom.mjs";

/** Show `text` in the `style` "note" or "error", followed by `nodes`. Empty text closes the notice. */
export function showNotice(text, style = "note", ...nodes) {
  const notice = document.getElementById("notice");
  if (!text) return notice?.replaceChildren();
  const close = createElement("button", {onclick: () => showNotice("")}, "Close");
  notice?.replaceChildren(createElement("p", {className: style}, `${text} `, ...nodes, close));
}

/** Show the progress bar. `fraction` is nullish if unknown. With `cancel`, a button calls it. */
export function showProgress(text, fraction, cancel) {
  const box = document.getElementById("progress");
  if (!box) return;
  const [label, bar, button] = box.children;
  box.hidden = false;
  label.textContent = text;
  if (Number.isFinite(fraction)) bar.value = fraction;
  else bar.removeAttribute("value");
  Object.assign(button, {hidden: !cancel, onclick: cancel});
}

export function hideProgress() {
  const box = document.getElementById("progress");
  if (box && !box.hidden) box.hidden = true;
}
