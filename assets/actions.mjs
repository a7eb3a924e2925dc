// Buttons that act in the browser: `data-do="name"` or `data-do="name:argument"`.

const handlers = new Map();

/** Call `handler(argument, element)` for each click on an element whose `data-do` has this `name`. */
export function registerAction(name, handler) {
  handlers.set(name, handler);
}

document.addEventListener("click", ({target}) => {
  const element = target.closest("[data-do]");
  if (!element) return;
  const [name, ...argument] = element.dataset.do.split(":");
  handlers.get(name)?.(argument.join(":"), element);
});
