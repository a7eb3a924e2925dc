// Draws the server's figures with plotly.js. dcc.Graph would snap the first drag of a scene back.
import {applyCameraTarget, attachCamera, chooseCamera, stopSpin} from "./camera.mjs";
import {createElement, waitForPaint} from "./dom.mjs";
import {applyTheme, decodeArray, fitAxisTitles, getMarkChange} from "./figures.mjs";
import {attachPointer} from "./picking.mjs";
import {drawScene, getCamera, hasScene, startScene} from "./scene.mjs";

const CONFIG = {displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false};
const NO_WEBGL = "This browser cannot draw in 3-D, because WebGL is off or missing. The numbers and the other charts still work.";
const VIEW_MARGIN_PIXELS = 80; // a chart this close to the viewport counts as in view
const RECOVERY_INTERVAL_MS = 500;
const MAX_RECOVERY_ATTEMPTS = 20;

const layoutHooks = [];
const clickListeners = [];
const signatures = new WeakMap(); // plot -> what it last drew
const scenePlot = createElement("div"); // All 3-D charts share this plot and its WebGL context.
const parking = createElement("div", {id: "parking"});
let figures = {};
let drawCount = 0;
let activeDrawCount = 0;
let pendingTarget; // a camera target that no scene has been drawn with yet
let recoveryAttempts = 0;
let hasWebGL = true;

/** Return the plot of the 3-D scene, if one is on the page. */
export const getScenePlot = () => (scenePlot.closest(".chart") ? scenePlot : undefined);

export const listPlots = () => [...document.querySelectorAll(".chart > .js-plotly-plot")];

/** Call `hook(plot, layout)` before a 2-D chart is drawn. It may edit `layout`. */
export function addLayoutHook(hook) {
  layoutHooks.push(hook);
}

/** Call `listener(change)` for a click on a mark whose trace declares a change. */
export function addClickListener(listener) {
  clickListeners.push(listener);
}

function emitMarkClick(trace, index) {
  const change = getMarkChange(trace, index);
  if (change) for (const listener of clickListeners) listener(change);
}

async function loadPlotly() {
  if (!window.Plotly) await new Promise((resolve) => document.getElementById("plotly-js").addEventListener("load", resolve));
}

const getSize = (element) => ({width: element.clientWidth, height: element.clientHeight});

function isInView(chart) {
  const {top, bottom} = chart.getBoundingClientRect();
  return top < innerHeight + VIEW_MARGIN_PIXELS && bottom > -VIEW_MARGIN_PIXELS;
}

/** Release a plot that leaves the page. The 3-D one waits off screen, since it is slow to start. */
export function releasePlot(plot) {
  if (plot === scenePlot) {
    stopSpin();
    document.body.append(parking);
    parking.append(plot);
  } else {
    window.Plotly?.purge(plot);
  }
}

function attachPlot(chart, is3d) {
  const current = chart.querySelector(":scope > div");
  if (current && (current === scenePlot) === is3d) return current;
  if (current) releasePlot(current);
  chart.replaceChildren(is3d ? scenePlot : createElement("div"));
  return chart.firstChild;
}

function listenForClicks(plot) {
  // A tap is reported twice: as itself, and as the mouse click that browsers make of it.
  let isPressed = false;
  plot.addEventListener("pointerdown", () => (isPressed = true), true);
  plot.on("plotly_click", ({points}) => {
    const point = points.find(({fullData, pointNumber}) => getMarkChange(fullData, pointNumber));
    if (isPressed && point && !plot.layout.meta?.sketch) emitMarkClick(point.fullData, point.pointNumber);
    isPressed = false;
  });
}

async function drawPlanarChart(plot, figure) {
  const {data, layout} = applyTheme(figure);
  const isNew = !plot.layout;
  fitAxisTitles(Object.assign(layout, getSize(plot)));
  for (const hook of layoutHooks) hook(plot, layout);
  const drawing = Plotly.react(plot, data, layout, CONFIG);
  if (isNew) listenForClicks(plot);
  await drawing;
}

function restoreScene() {
  signatures.delete(scenePlot);
  recoveryAttempts ||= 1;
  setTimeout(redrawCharts);
}

/** Start the scene's WebGL context if it has none, and return whether it has one. */
function ensureScene(chart) {
  if (hasScene(scenePlot) || (hasWebGL && startScene(scenePlot, CONFIG, restoreScene))) {
    recoveryAttempts = 0;
    return true;
  }
  signatures.delete(scenePlot);
  // After a context loss, the browser may need some time before it grants a new context.
  if (recoveryAttempts && recoveryAttempts++ < MAX_RECOVERY_ATTEMPTS) {
    setTimeout(redrawCharts, RECOVERY_INTERVAL_MS);
  } else {
    hasWebGL = false;
    chart.replaceChildren(createElement("p", {className: "note"}, NO_WEBGL));
    chart.setAttribute("role", "status");
  }
  return false;
}

async function drawSceneChart(chart, figure, target) {
  const {data, layout} = applyTheme(figure);
  const style = document.documentElement.className;
  const traceSignatures = figure.data.map((trace) => JSON.stringify(trace) + style);
  for (const trace of data) for (const axis of "xyz") trace[axis] = decodeArray(trace[axis]);
  Object.assign(layout, getSize(chart));
  const currentCamera = scenePlot.layout.meta && getCamera(scenePlot); // an empty scene's is arbitrary
  layout.scene.camera = chooseCamera(chart.id, currentCamera, data, layout, target);
  await drawScene(scenePlot, data, layout, traceSignatures);
}

async function drawChart(chart, figure) {
  const is3d = Boolean(figure.layout.scene);
  const plot = attachPlot(chart, is3d);
  if (is3d && !ensureScene(chart)) return;
  const target = is3d ? pendingTarget : undefined;
  if (is3d) pendingTarget = undefined;
  chart.toggleAttribute("data-sketch", Boolean(figure.layout.meta?.sketch));
  if (is3d || figure.layout.meta?.sketch) chart.tabIndex = 0;
  else chart.removeAttribute("tabindex");
  const context = JSON.stringify([chart.id, getSize(chart), document.documentElement.className]);
  const previous = signatures.get(plot);
  const isUnchanged = previous?.context === context && (previous.figure === figure || JSON.stringify(previous.figure) === JSON.stringify(figure));
  signatures.set(plot, {context, figure});
  if (!isUnchanged || (target && !target.isAnimated)) await (is3d ? drawSceneChart(chart, figure, target) : drawPlanarChart(plot, figure));
  if (target) applyCameraTarget(target);
}

// A chart is drawn again when it comes into view, and when its size changes.
function refreshChart({target: chart}) {
  if (!chart.isConnected) {
    resizeObserver.unobserve(chart);
    viewObserver.unobserve(chart);
  } else if (figures[chart.id] && chart.clientWidth && (isInView(chart) || chart.firstChild) && !activeDrawCount) {
    drawChart(chart, figures[chart.id]);
  }
}
const resizeObserver = new ResizeObserver((entries) => setTimeout(() => entries.forEach(refreshChart)));
const viewObserver = new IntersectionObserver((entries) => entries.filter((entry) => entry.isIntersecting).forEach(refreshChart), {rootMargin: `${VIEW_MARGIN_PIXELS}px`});

/**
 * Draw `newFigures` (by chart id), or the last ones again. The first is drawn at once, and those in
 * view after it has been painted. Options: `target` for the camera, `afterFirst()` to await, `shouldSkipRest()`
 * to skip the remaining charts, and `includesOffscreen`.
 */
export async function drawCharts(newFigures = figures, {target, afterFirst, shouldSkipRest, includesOffscreen} = {}) {
  figures = newFigures;
  pendingTarget = target ?? pendingTarget;
  const drawIndex = ++drawCount;
  const charts = Object.keys(figures).map((id) => document.getElementById(id)).filter(Boolean);
  if (!charts.length) return;
  activeDrawCount++;
  try {
    await loadPlotly();
    for (const chart of charts) {
      if (drawIndex !== drawCount) return;
      const isFirst = chart === charts[0];
      if (chart.clientWidth && (isFirst || includesOffscreen || isInView(chart))) await drawChart(chart, figures[chart.id]);
      resizeObserver.observe(chart);
      viewObserver.observe(chart);
      if (isFirst) {
        await waitForPaint();
        await afterFirst?.();
      } else {
        await new Promise((resolve) => setTimeout(resolve)); // so that input is handled between charts
      }
      if (shouldSkipRest?.()) return;
    }
  } finally {
    activeDrawCount--;
  }
  // The layout may have changed meanwhile, for instance because controls were mounted.
  if (drawIndex === drawCount) for (const chart of charts) refreshChart({target: chart});
}

/** Draw the charts again, after a change of theme or type size. */
export const redrawCharts = () => drawCharts();

attachCamera(scenePlot);
attachPointer(scenePlot, emitMarkClick);
