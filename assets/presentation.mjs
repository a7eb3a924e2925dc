// Present mode: full screen, with type that is sized for the window. A reload keeps it.
import {registerAction} from "./actions.mjs";
import {redrawCharts} from "./charts.mjs";
import {waitForElement} from "./dom.mjs";
import {addRenderListener} from "./page.mjs";
import {tabStorage} from "./storage.mjs";

// The window size, in pixels, at which the layout would just fit without magnification.
const BASE_WIDTH = 780;
const BASE_HEIGHT = 535;
const root = document.documentElement;
let isUnloading = false;

function setMode(name, isOn) {
  root.classList.toggle(name, isOn);
  document.querySelector(`[data-do="${name}"]`)?.setAttribute("aria-pressed", isOn);
}

function updateZoom() {
  const zoom = Math.max(Math.min(innerWidth / BASE_WIDTH, innerHeight / BASE_HEIGHT), 1);
  root.style.setProperty("--zoom", root.classList.contains("present") ? zoom.toFixed(2) : "");
}

/** Nobody scrolls a projector, so the results under a lesson's card end with the last block that fits. */
function trimSummary() {
  const results = document.getElementById("results");
  const blocks = [...document.querySelectorAll("#summary > *")];
  for (const block of blocks) if (block.hidden) block.hidden = false;
  if (!root.classList.contains("present") || !results?.querySelector(".restricted")) return;
  let isNextHidden = false;
  for (const block of blocks.reverse()) {
    const isEssential = block.matches(".buttons, .undo, .class-game");
    isNextHidden = !isEssential && (results.scrollHeight > results.clientHeight || (isNextHidden && block.matches("h2")));
    if (isNextHidden) block.hidden = true;
  }
}

function setPresenting(isOn) {
  tabStorage.set("isPresenting", isOn);
  setMode("controls", false);
  setMode("present", isOn);
  updateZoom();
  trimSummary();
  redrawCharts();
  if (isOn) root.requestFullscreen?.().catch(() => {}); // large type alone is still useful
  else if (document.fullscreenElement) document.exitFullscreen();
}

// A browser grants full screen only to a gesture, so a reload restores the layout alone.
if (tabStorage.get("isPresenting")) {
  setMode("present", true);
  updateZoom();
  waitForElement('[data-do="present"]').then(() => setMode("present", root.classList.contains("present")));
}

registerAction("present", () => setPresenting(!root.classList.contains("present")));
registerAction("controls", () => {
  setMode("controls", root.matches(".present:not(.controls)"));
  redrawCharts();
  document.getElementById("controls").scrollIntoView(); // on a phone they are below the charts
});
addRenderListener(trimSummary);
addEventListener("resize", updateZoom);
addEventListener("resize", trimSummary);
addEventListener("beforeunload", () => (isUnloading = true)); // leaving the page also ends full screen
addEventListener("pageshow", () => (isUnloading = false));
document.addEventListener("fullscreenchange", () => document.fullscreenElement || isUnloading || setPresenting(false));
addEventListener("keydown", ({key}) => key === "Escape" && root.classList.contains("present") && setPresenting(false));
