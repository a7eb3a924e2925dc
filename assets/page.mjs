// Renders replies, and sends the changes of links, folds, buttons and marks.
import {getCameraList, isCameraMoved, parseCamera, showSpinState} from "./camera.mjs";
import {addClickListener, drawCharts, getScenePlot} from "./charts.mjs";
import {getPendingRequest, getReply, addFailureListener, addReplyListener, sendChange} from "./connection.mjs";
import {isMounting, isSliderChange, trackControls, setControls} from "./controls.mjs";
import {hasModifier, setBusy, waitForElement, waitForPaint} from "./dom.mjs";
import {showNotice} from "./notices.mjs";
import {fillSlot} from "./slots.mjs";
import {tabStorage} from "./storage.mjs";

const SIDE_CHART_INTERVAL_MS = 300; // during a drag, side charts are redrawn at most this often
const NEXT_STEP_WAIT_MS = 50; // after a slider's picture, in case its next step is about to come
const MOUNT_TIMEOUT_MS = 10000;
const BLUR_DELAY_MS = 200; // Dash reports the box's own edit within this time

const renderListeners = [];
const layoutReady = waitForElement("#stage").then(trackControls);
let drawnReply = {};
let renderCount = 0;
let completionTime = 0;

const isAwaitingReply = () => getPendingRequest()?.isBackground === false;

/** Call `listener(reply, {changes, isVisit})` once a reply's slots are in the page, before its charts. */
export function addRenderListener(listener) {
  renderListeners.push(listener);
}

/** Return where the camera must go for `reply`, or undefined if it stays. */
function getCameraTarget(reply, isVisit) {
  const hasChanged = (key) => String(reply[key]) !== String(drawnReply[key]);
  const saved = renderCount === 1 && tabStorage.get("camera");
  if (saved?.address === reply.address) return {camera: parseCamera(saved.camera)};
  if (reply.camera.length === 9 && (isVisit || hasChanged("camera"))) return {camera: parseCamera(reply.camera)};
  if (reply.page === "lessons" && hasChanged("step")) return {look: reply.look, isAnimated: true};
  return hasChanged("data") || hasChanged("view") ? {look: reply.look, isOptional: true} : undefined;
}

function fillSlots(reply) {
  const {empty, ...slots} = reply.slots;
  // With an error the last good picture stays, unless it belongs to another view.
  if (!("stage" in slots) && reply.view !== drawnReply.view) Object.assign(slots, {stage: empty ?? "", summary: ""});
  if (empty && !("stage" in slots)) slots.message ||= empty;
  for (const name of ["page", "view"]) if (document.body.dataset[name] !== reply[name]) document.body.dataset[name] = reply[name];
  document.body.classList.toggle("stale", !("stage" in reply.slots));
  if (document.title !== reply.title) {
    document.title = reply.title;
    for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.dataset.page === reply.page ? "page" : "false");
  }
  for (const [id, html] of Object.entries(slots)) fillSlot(id, html);
  showSpinState();
}

async function renderReply(reply, request) {
  const renderIndex = ++renderCount;
  const isCurrent = () => renderIndex === renderCount;
  await layoutReady;
  const hasPicture = "stage" in reply.slots;
  const target = getCameraTarget(reply, request.isVisit);
  fillSlots(reply);
  if (hasPicture || reply.view !== drawnReply.view) drawnReply = hasPicture ? reply : {};
  for (const listener of renderListeners) listener(reply, request);

  // The main picture comes first. Side charts are skipped while a newer reply is about to arrive.
  const shouldSkipRest = () => isAwaitingReply() && !getPendingRequest().isOverdue && performance.now() - completionTime < SIDE_CHART_INTERVAL_MS;
  const updateControls = () => isCurrent() && setControls(reply.controls, !isAwaitingReply());
  if (!window.Plotly) updateControls();
  const afterFirst = async () => {
    if (request.changes.some(isSliderChange)) await new Promise((resolve) => setTimeout(resolve, NEXT_STEP_WAIT_MS));
    if (!shouldSkipRest()) updateControls();
  };
  await drawCharts(hasPicture ? reply.figures : undefined, {target, afterFirst, shouldSkipRest});
  if (shouldSkipRest()) return;
  updateControls();
  const deadline = performance.now() + MOUNT_TIMEOUT_MS;
  while (isMounting() && !document.hidden && performance.now() < deadline) await waitForPaint();
  if (!isCurrent()) return;
  completionTime = performance.now();
  if (!isAwaitingReply()) setBusy(false);
}

addReplyListener(renderReply);

addFailureListener(async ({failure}) => {
  await layoutReady;
  if (failure) showNotice(failure, "error");
  if (isAwaitingReply()) return;
  if (getReply()) setControls(getReply().controls, true);
  await drawCharts(); // those that were skipped for this request
  document.body.dataset.view ??= "none";
  setBusy(false);
});

addClickListener(sendChange);

// A reload keeps the camera that the user chose.
addEventListener("pagehide", () => {
  const camera = isCameraMoved() && getCameraList(getScenePlot());
  tabStorage.set("camera", camera ? {address: getReply().address, camera} : undefined);
});

// A slider's number box is not set while it has the focus, so it is set when it loses it.
document.addEventListener("focusout", ({target}) => {
  if (target.matches(".slider input")) setTimeout(() => isAwaitingReply() || setControls(getReply().controls, true), BLUR_DELAY_MS);
}, true);

// A cell of the column editor sends its setting's other entries with its own.
document.addEventListener("change", ({target}) => {
  if (!target.dataset.input) return;
  const {setting, entries, prefix} = JSON.parse(target.dataset.input);
  sendChange({[setting]: [...entries, prefix + target.value]});
});

document.addEventListener("click", (event) => {
  const {target} = event;
  const link = target.closest("nav a[data-page]");
  const fold = target.closest("[data-fold] > summary")?.parentNode;
  const button = target.closest("[data-change], [data-do]") ?? (target.closest("input, select, a") ? null : target.closest("tr")?.querySelector("[data-change]"));
  if (link && !hasModifier(event) && !event.shiftKey) {
    event.preventDefault();
    sendChange({page: link.dataset.page, lesson: 0, step: 1});
  } else if (fold) {
    event.preventDefault();
    const others = getReply().open.filter((key) => key !== fold.dataset.fold);
    sendChange({open: fold.open ? others : [...others, fold.dataset.fold]});
  } else if (button?.dataset.change) {
    sendChange(JSON.parse(button.dataset.change));
  }
});
