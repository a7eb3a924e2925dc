// Dash gives thumbs, boxes and menus no accessible name, and wraps real checkboxes and radio
// buttons in the roles of a list box, which hides them from screen readers.

/** Correct the names and roles of the controls in `panel`. */
export function correctRoles(panel) {
  const selectAll = (selector) => panel.querySelectorAll(`[data-field] ${selector}`);
  const getLabel = (element) => element.closest("[data-field]").querySelector("label");
  for (const list of selectAll('> [role="listbox"]')) list.setAttribute("role", list.querySelector('[type="radio"]') ? "radiogroup" : "none");
  for (const option of selectAll("> :not(.dash-dropdown-wrapper) label[aria-selected]")) {
    option.removeAttribute("role");
    option.removeAttribute("aria-selected");
  }
  for (const element of selectAll(':is([role="slider"], [role="radiogroup"], .dash-slider-container input):not([aria-label])')) {
    element.setAttribute("aria-label", getLabel(element).textContent);
    if (element.matches('[role="slider"]')) element.setAttribute("aria-describedby", element.closest("[data-field]").lastChild.id);
  }
  // A menu's tab stop is an input that screen readers cannot see, so its button takes over.
  for (const input of selectAll(".dash-dropdown-focus-target:not([hidden])")) {
    input.hidden = true;
    input.nextSibling.tabIndex = 0;
  }
  for (const menu of selectAll('.dash-dropdown:not([aria-labelledby$="-label"])')) {
    menu.setAttribute("role", "combobox");
    menu.setAttribute("aria-labelledby", getLabel(menu).id);
  }
}
