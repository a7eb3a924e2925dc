// Dash's controls: sending what the user does to them, and setting them from a reply.
// Dash reports an edit 30-50 ms late, so sliders, checkboxes and radio buttons are read from the DOM.
import {sendChange} from "./connection.mjs";
import {hasModifier} from "./dom.mjs";
import {correctRoles} from "./roles.mjs";

const ARROW_STEPS = {ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1};
const THUMB_DELAY_MS = 150; // the longest that a thumb waits for the picture before it moves
const SLIDE_PIXELS = 6;

const widgets = JSON.parse(document.getElementById("widgets").textContent); // control id -> components
const dashProps = new Map(); // control id -> the properties that its mounted component has
const earlyValues = new Map(); // control id -> a value that was sent before Dash had it
let draggedId;
let touch;
let thumbTimer;

const isEqual = (first, second) => JSON.stringify(first ?? null) === JSON.stringify(second ?? null);
const getField = (id) => document.getElementById(`${id}-field`);

export const isSliderChange = (change) => Boolean(getField(change.control)?.classList.contains("slider"));

function sendEarly(id, value) {
  earlyValues.set(id, value);
  sendChange({control: id, value});
}

/** The clientside callback of every control. It also hears the echo of `assignProps`. */
export function handleEdit(value = null) {
  const id = dash_clientside.callback_context.triggered_id;
  const props = dashProps.get(id);
  if (!props || isEqual(props.value, value)) return;
  props.value = value;
  if (id === draggedId) return;
  const wasSent = earlyValues.has(id) && isEqual(earlyValues.get(id), value);
  earlyValues.delete(id);
  if (!wasSent) sendChange({control: id, value});
}

function assignProps(id, props) {
  const changed = Object.entries(props).filter(([name, value]) => !isEqual(dashProps.get(id)[name], value));
  if ("value" in props) {
    earlyValues.delete(id);
    getField(id).querySelector('[role="slider"]')?.setAttribute("aria-valuenow", props.value);
  }
  if (!changed.length) return;
  Object.assign(dashProps.get(id), Object.fromEntries(changed));
  dash_clientside.set_props(id, Object.fromEntries(changed));
}

function renderControl(field, props, hint) {
  const id = field.dataset.field;
  const propsById = {[id]: props, [`${id}-hint`]: {children: hint || " "}};
  const children = widgets[id].map((widget) => ({...widget, props: {...widget.props, ...propsById[widget.props.id]}}));
  dashProps.set(id, {...children.find((child) => child.props.id === id).props});
  dash_clientside.set_props(field.id, {children});
}

function showPossibleRange(field, hint, [low, high]) {
  const text = field.querySelector("small")?.firstChild;
  if (text && text.data !== (hint || " ")) text.data = hint || " ";
  field.style.setProperty("--low", `${100 * low}%`);
  field.style.setProperty("--high", `${100 * high}%`);
}

/** Show exactly `controls`. Unless `isSettled`, newer changes are under way and values are kept. */
export function setControls(controls, isSettled) {
  for (const field of document.querySelectorAll("[data-field]")) {
    const id = field.dataset.field;
    if (field.hidden === id in controls) field.hidden = !field.hidden;
    if (field.hidden) continue;
    const {hint = "", possible = [0, 1], pinned = false, value, ...props} = controls[id];
    const isSlider = field.classList.contains("slider");
    const isInUse = id === draggedId || (isSlider && field.querySelector("input:focus"));
    field.classList.toggle("pinned", pinned);
    if (isSlider) showPossibleRange(field, hint, possible);
    if (!dashProps.has(id)) renderControl(field, {...props, value}, hint);
    else assignProps(id, isSettled && !isInUse ? {...props, value} : props);
  }
}

/** Return whether a control that `setControls` mounted has yet to appear. Dash loads some lazily. */
export const isMounting = () => [...dashProps.keys()].some((id) => !getField(id).querySelector('input, button, [role="slider"]'));

function sendDraggedValue() {
  const thumb = getField(draggedId)?.querySelector('[role="slider"]');
  const value = Number(thumb?.getAttribute("aria-valuenow"));
  if (thumb && !touch && value !== (earlyValues.get(draggedId) ?? dashProps.get(draggedId).value)) sendEarly(draggedId, value);
}

/** Start observing the panels, once Dash has rendered them. */
export function trackControls() {
  for (const panel of document.querySelectorAll("#controls, .reading")) {
    new MutationObserver(() => correctRoles(panel)).observe(panel, {childList: true, subtree: true, attributeFilter: ["aria-selected"]});
    new MutationObserver(sendDraggedValue).observe(panel, {subtree: true, attributeFilter: ["aria-valuenow"]});
  }
}

/** Return `value` on the step grid of the slider `id`, within its range. */
function roundToStep(id, value) {
  const {min, max, step} = dashProps.get(id);
  return Math.min(Math.max(Number((min + Math.round((value - min) / step) * step).toFixed(10)), min), max);
}

function moveThumbTo(clientX) {
  const {min, max, value: current} = dashProps.get(draggedId);
  const value = roundToStep(draggedId, min + ((max - min) * (clientX - touch.box.left)) / touch.box.width);
  if (value === current) return;
  assignProps(draggedId, {value});
  sendChange({control: draggedId, value});
}

document.addEventListener("pointerdown", (event) => {
  const track = event.target.closest(".dash-slider-root");
  draggedId = track?.closest("[data-field]").dataset.field;
  if (earlyValues.has(draggedId)) assignProps(draggedId, {value: earlyValues.get(draggedId)});
  if (!track || event.pointerType !== "touch" || dashProps.get(draggedId).disabled) return;
  // The slider would jump at the first touch, which may be the start of a vertical scroll.
  event.stopPropagation();
  touch = {start: event, box: track.getBoundingClientRect()};
}, true);

for (const name of ["pointermove", "pointerup", "pointercancel"]) {
  document.addEventListener(name, (event) => {
    if (touch) {
      event.stopPropagation();
      const [dx, dy] = [Math.abs(event.clientX - touch.start.clientX), Math.abs(event.clientY - touch.start.clientY)];
      touch.isSliding ||= name === "pointerup" ? dy < SLIDE_PIXELS : dx > Math.max(dy, SLIDE_PIXELS);
      if (touch.isSliding && name !== "pointercancel") moveThumbTo(event.clientX);
    }
    if (name !== "pointermove") draggedId = touch = undefined;
  }, true);
}

document.addEventListener("click", ({target}) => {
  const field = target.closest(".field:is(.check, .radio, .segments)");
  if (!field || !target.matches("input")) return;
  const id = field.dataset.field;
  const {options, value: current} = dashProps.get(id);
  const checkedValue = target.checked ? ["on"] : [];
  const value = target.type === "checkbox" ? checkedValue : options[[...field.querySelectorAll("input")].indexOf(target)].value;
  if (!isEqual(value, current)) sendEarly(id, value);
}, true);

// On blur a slider's box would show the nearest valid value without applying it.
function commitSliderBox(event) {
  const box = event.target;
  if (!box.matches?.(".slider input") || (event.type === "keydown" && event.key !== "Enter")) return;
  event.stopPropagation();
  const id = box.closest("[data-field]").dataset.field;
  const {value: current} = dashProps.get(id);
  if (box.valueAsNumber === current) return;
  // Through the prototype's setter, or React would not see the edit.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(box, box.value ? roundToStep(id, box.valueAsNumber) : current);
  box.dispatchEvent(new Event("input", {bubbles: true}));
}
for (const name of ["focusout", "keydown"]) document.addEventListener(name, commitSliderBox, true);

// An arrow key bypasses the slider, whose rendering would otherwise come before the picture's.
document.addEventListener("keydown", (event) => {
  const id = event.target.matches?.('[role="slider"]') && event.target.closest("[data-field]")?.dataset.field;
  if (!id || !ARROW_STEPS[event.key] || hasModifier(event) || event.shiftKey || dashProps.get(id).disabled) return;
  event.preventDefault();
  event.stopPropagation();
  const current = earlyValues.get(id) ?? dashProps.get(id).value;
  const value = roundToStep(id, current + ARROW_STEPS[event.key] * dashProps.get(id).step);
  if (value === current) return;
  sendEarly(id, value);
  event.target.setAttribute("aria-valuenow", value);
  thumbTimer ??= setTimeout(() => {
    thumbTimer = undefined;
    if (earlyValues.has(id)) assignProps(id, {value: earlyValues.get(id)});
  }, THUMB_DELAY_MS);
}, true);
