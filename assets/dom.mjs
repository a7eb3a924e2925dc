// Small DOM helpers that the other modules share.

/** Return a new element with `properties` and `children`. Strings become text nodes. */
export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Resolve after the next frame has been painted, or at once in a hidden tab. */
export function waitForPaint() {
  if (document.hidden) return Promise.resolve();
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

/** Resolve with the first element that matches `selector`, once there is one. */
export function waitForElement(selector) {
  return new Promise((resolve) => {
    const check = () => {
      const element = document.querySelector(selector);
      if (!element) return;
      observer.disconnect();
      resolve(element);
    };
    const observer = new MutationObserver(check);
    observer.observe(document.body, {childList: true, subtree: true});
    check();
  });
}

/** Mark the page as busy, from a gesture until its last chart in view is drawn. */
export function setBusy(isBusy) {
  if (isBusy) document.body.setAttribute("aria-busy", "true");
  else document.body.removeAttribute("aria-busy");
}

const textContext = createElement("canvas").getContext("2d", {willReadFrequently: true});

/** Return the width in pixels of `text` in a plotly font. */
export function measureText(text, {size, family}) {
  const font = `${size}px ${family}`;
  if (textContext.font !== font) textContext.font = font;
  return textContext.measureText(text).width;
}

export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

const pointerFocused = new WeakSet();
document.addEventListener("focusin", ({target}) => {
  if (target.matches(":focus-visible")) pointerFocused.delete(target);
  else pointerFocused.add(target);
}, true);

/** Return whether `element` has the focus and got it from the keyboard. */
export const hasKeyboardFocus = (element) => document.activeElement === element && !pointerFocused.has(element);
