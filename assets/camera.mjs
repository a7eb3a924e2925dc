// The 3-D scene's camera: where it starts, and how buttons and keys move it.
import {registerAction} from "./actions.mjs";
import {hasKeyboardFocus, hasModifier} from "./dom.mjs";
import {fitCamera, areAllVisible} from "./framing.mjs";
import {addScaled, toPoint, toVector} from "./projection.mjs";
import {getCamera, moveCamera} from "./scene.mjs";

// Changes of azimuth and elevation in radians, and a factor on the distance.
const KEY_MOVES = {ArrowLeft: [0.1, 0], ArrowRight: [-0.1, 0], ArrowUp: [0, -0.1], ArrowDown: [0, 0.1], "+": [0, 0, 0.9], "=": [0, 0, 0.9], "-": [0, 0, 1.1]};
const TRANSITION_MS = 450;
const SPIN_MS_PER_RADIAN = 2500;
const MAX_ELEVATION = 1.55;
const DRAG_THRESHOLD_PIXELS = 4;

const views = new Map(); // chart id -> {camera, frame, look, isMoved}
let plot;
let view = {};
let isSpinning = false;
let animationCount = 0;

/** Return the nine numbers of a link's `camera` parameter, or undefined if `scenePlot` has no scene. */
export function getCameraList(scenePlot) {
  const camera = getCamera(scenePlot);
  return camera && [camera.eye, camera.center, camera.up].flatMap(toVector).map((value) => Number(value.toFixed(3)));
}

/** Return whether the camera is somewhere other than where the page put it. */
export const isCameraMoved = () => Boolean(view.isMoved) || view.look !== "reset";

/** Return the camera for those nine numbers. */
export function parseCamera(values) {
  return {eye: toPoint(values.slice(0, 3)), center: toPoint(values.slice(3, 6)), up: {x: 0, y: 0, z: 1}, projection: {type: "perspective"}};
}

/** Return the figure's camera `look` ("reset", "edge" or "face"), framed for the chart. */
const getNamedCamera = (traces, layout, look) => fitCamera(layout.meta.cameras[look], traces, layout, look === "reset");

/**
 * Return the camera with which to draw the chart `id`. `target` is `{camera}`, or `{look}` with
 * `isOptional` (unless the user has moved the camera) or `isAnimated` (see `applyCameraTarget`).
 */
export function chooseCamera(id, currentCamera, traces, layout, target) {
  if (view.camera && currentCamera) view.camera = currentCamera;
  if (!views.has(id)) views.set(id, {look: "reset"});
  view = views.get(id);
  const frame = `${layout.width} ${layout.height} ${layout.font.size}`;
  if (target?.camera) {
    Object.assign(view, {camera: target.camera, isMoved: true});
  } else if (!view.camera || (target?.isOptional && !view.isMoved)) {
    view.look = target?.look ?? "reset";
    view.camera = getNamedCamera(traces, layout, view.look);
  } else if (!view.isMoved && (frame !== view.frame || !areAllVisible(view.camera, traces, layout))) {
    view.camera = fitCamera(view.camera, traces, layout, view.look === "reset");
  }
  view.frame = frame;
  return structuredClone(view.camera);
}

/** Start the transition that an animated `target` asks for, once its figure is drawn. */
export function applyCameraTarget(target) {
  if (target.isAnimated) moveToView(target.look);
}

/** Move the camera at once to the nine numbers of `getCameraList`, as if the user had. */
export function setCameraList(values) {
  stopSpin();
  view.isMoved = true;
  setPose(getPose(parseCamera(values)));
}

/** Return `[azimuth, elevation, distance, ...centre]`. */
function getPose(camera) {
  const centre = toVector(camera.center);
  const [x, y, z] = addScaled(toVector(camera.eye), -1, centre);
  return [Math.atan2(y, x), Math.atan2(z, Math.hypot(x, y)), Math.hypot(x, y, z), ...centre];
}

function setPose([azimuth, elevation, distance, ...centre]) {
  const back = [Math.cos(azimuth) * Math.cos(elevation), Math.sin(azimuth) * Math.cos(elevation), Math.sin(elevation)];
  moveCamera(plot, addScaled(centre, distance, back), centre);
}

function moveToView(look) {
  if (!getCamera(plot)) return;
  stopSpin();
  Object.assign(view, {look, isMoved: false});
  const start = getPose(getCamera(plot));
  const end = getPose(getNamedCamera(plot.data, plot.layout, look));
  start[0] += 2 * Math.PI * Math.round((end[0] - start[0]) / (2 * Math.PI));
  const isImmediate = matchMedia("(prefers-reduced-motion: reduce)").matches || start.every((value, index) => Math.abs(value - end[index]) < 0.01);
  const startTime = performance.now();
  const animationIndex = animationCount;
  (function drawFrame() {
    if (animationIndex !== animationCount) return;
    const time = isImmediate ? 1 : Math.min((performance.now() - startTime) / TRANSITION_MS, 1);
    setPose(start.map((value, index) => value + time * time * (3 - 2 * time) * (end[index] - value)));
    if (time < 1) requestAnimationFrame(drawFrame);
  })();
}

function rotateCamera(azimuthChange, elevationChange, zoom = 1) {
  if (!getCamera(plot)) return;
  const [azimuth, elevation, distance, ...centre] = getPose(getCamera(plot));
  view.isMoved = true;
  setPose([azimuth + azimuthChange, Math.min(Math.max(elevation + elevationChange, -MAX_ELEVATION), MAX_ELEVATION), distance * zoom, ...centre]);
}

export function showSpinState() {
  document.querySelector('[data-do="spin"]')?.setAttribute("aria-pressed", isSpinning);
}

/** Stop the spin, and any transition. */
export function stopSpin() {
  isSpinning = false;
  animationCount++;
  showSpinState();
}

function startSpin() {
  isSpinning = true;
  showSpinState();
  const animationIndex = ++animationCount;
  let lastTime = performance.now();
  requestAnimationFrame(function drawFrame(time) {
    if (animationIndex !== animationCount) return;
    rotateCamera(Math.min(Math.max(time - lastTime, 0), 200) / SPIN_MS_PER_RADIAN, 0);
    lastTime = time;
    requestAnimationFrame(drawFrame);
  });
}

/** Make `scenePlot` the plot that the view buttons and the keys move. */
export function attachCamera(scenePlot) {
  plot = scenePlot;
  let press;
  plot.addEventListener("wheel", () => (view.isMoved = true), {passive: true});
  plot.addEventListener("pointerdown", (event) => {
    press = event;
    stopSpin();
  }, true);
  plot.addEventListener("pointermove", (event) => {
    if (press && event.buttons && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG_THRESHOLD_PIXELS) view.isMoved = true;
  }, true);
  plot.addEventListener("scenelost", ({detail}) => (view.camera = detail.camera));
}

registerAction("look", moveToView);
registerAction("spin", () => (isSpinning ? stopSpin() : startSpin()));

// Arrow keys turn the scene only if it was reached by keyboard; otherwise they turn a lesson's pages.
document.addEventListener("keydown", (event) => {
  if (!KEY_MOVES[event.key] || hasModifier(event) || event.target !== plot.parentNode || !hasKeyboardFocus(event.target)) return;
  event.preventDefault();
  rotateCamera(...KEY_MOVES[event.key]);
});
