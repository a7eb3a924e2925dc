// Moving through a lesson: the keys that turn its pages, and the scroll position and focus at each step.
import {addReplyListener} from "./connection.mjs";
import {hasModifier} from "./dom.mjs";
import {addRenderListener} from "./page.mjs";

const PAGING_KEYS = {PageDown: "next", PageUp: "back", ArrowRight: "next", ArrowLeft: "back"};
const ARROW_KEY_USERS = "input, select, [role=slider], .dash-dropdown, .dash-dropdown-content, .grid";
let shownPosition;
let hadFocus = false;

function navigateLesson(event) {
  const button = document.querySelector(`#lesson [data-do="${PAGING_KEYS[event.key]}"]`);
  if (!button || event.defaultPrevented || hasModifier(event)) return;
  event.preventDefault();
  event.stopPropagation();
  button.click();
}

// A clicker's Page keys always turn the page. Arrows do so only if no control uses them.
document.addEventListener("keydown", (event) => event.key?.startsWith("Page") && navigateLesson(event), true);
addEventListener("keydown", (event) => event.target.closest(ARROW_KEY_USERS) || navigateLesson(event));

addReplyListener(() => (hadFocus = Boolean(document.activeElement?.closest("#lesson, .index"))));

addRenderListener(({page, step: [lesson, step]}) => {
  // An answer replaces the step's text, so it counts as a new position.
  const position = page === "lessons" ? `${lesson}.${step}.${Boolean(document.querySelector("#lesson .answered"))}` : "";
  history.scrollRestoration = position ? "manual" : "auto";
  if (position !== shownPosition && (position || shownPosition)) {
    for (const element of document.querySelectorAll("#results, #stage, #controls")) element.scrollTop = 0;
    scrollTo(0, 0);
  }
  shownPosition = position;
  // The focused button normally survives. If this step has no such button, Next takes over.
  if (hadFocus && !document.activeElement?.closest("#lesson, .index")) {
    document.querySelector('#lesson [data-do="next"], .index button')?.focus({preventScroll: true});
  }
});
