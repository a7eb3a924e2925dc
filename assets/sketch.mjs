// Dragging, adding and removing the points of a 2-D sketch, by pointer or keyboard.
// Only positions are sent; the server refits the lines.
import {addLayoutHook} from "./charts.mjs";
import {sendChange} from "./connection.mjs";
import {hasKeyboardFocus, hasModifier} from "./dom.mjs";

const ARROW_STEPS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};
const STEP_PIXELS = 12;
const DRAG_THRESHOLD_PIXELS = 4;
const AXES = ["xaxis", "yaxis"];

let press;
let selectedIndex = 0; // the point that the keyboard moves

const findPlot = (target) => target.closest?.("[data-sketch]")?.firstChild;
const getPoints = (plot) => plot.layout.meta.sketch;

/** Return the maps between data and screen, from the plot's rectangle and its axis ranges. */
function getScales(plot) {
  const box = plot.querySelector(".nsewdrag").getBoundingClientRect();
  const [[x0, x1], [y0, y1]] = AXES.map((axis) => plot.layout[axis].range);
  const clamp = (fraction) => Math.min(Math.max(fraction, 0.01), 0.99);
  const round = (value, span) => Number(value.toFixed(Math.min(Math.max(3 - Math.floor(Math.log10(span)), 0), 20)));
  return {
    centre: [box.left + box.width / 2, box.top + box.height / 2],
    toScreen: ([x, y]) => [box.left + ((x - x0) / (x1 - x0)) * box.width, box.bottom - ((y - y0) / (y1 - y0)) * box.height],
    toData: ([x, y]) => [
      round(x0 + clamp((x - box.left) / box.width) * (x1 - x0), x1 - x0),
      round(y0 + clamp((box.bottom - y) / box.height) * (y1 - y0), y1 - y0),
    ],
  };
}

function buildFocusRing(plot, points) {
  if (!points.length || !hasKeyboardFocus(plot.parentNode)) return [];
  const [xanchor, yanchor] = points[selectedIndex % points.length];
  const line = {color: getComputedStyle(plot).getPropertyValue("--accent"), width: 3};
  return [{type: "circle", xsizemode: "pixel", ysizemode: "pixel", xanchor, yanchor, x0: -14, x1: 14, y0: -14, y1: 14, line}];
}

// The axes hold still while every point is in view, or a dragged point would slip from the pointer.
addLayoutHook((plot, layout) => {
  const points = layout.meta?.sketch;
  if (!points) return;
  const isInView = (axis, index) => points.every((point) => plot.layout[axis].range[0] < point[index] && point[index] < plot.layout[axis].range[1]);
  if (plot.layout?.meta?.sketch && AXES.every(isInView)) {
    for (const axis of AXES) layout[axis].range = [...plot.layout[axis].range];
    layout.yaxis.scaleanchor = plot.layout.yaxis.scaleanchor;
  }
  layout.hovermode = false;
  layout.shapes = buildFocusRing(plot, points);
});

document.addEventListener("pointerdown", (event) => {
  const plot = findPlot(event.target);
  if (!plot || event.button) return;
  const {toScreen, toData} = getScales(plot);
  const start = [event.clientX, event.clientY];
  const distances = getPoints(plot).map(toScreen).map(([x, y]) => Math.hypot(x - start[0], y - start[1]));
  const nearest = Math.min(...distances);
  const radius = event.pointerType === "touch" ? 28 : 14;
  press = {start, toData, pointCount: distances.length, index: nearest < radius ? distances.indexOf(nearest) : -1};
  event.preventDefault();
});

document.addEventListener("pointermove", ({clientX, clientY}) => {
  if (!press) return;
  press.hasMoved ||= Math.hypot(clientX - press.start[0], clientY - press.start[1]) > DRAG_THRESHOLD_PIXELS;
  if (press.hasMoved && press.index >= 0) sendChange({edit_point: [press.index, ...press.toData([clientX, clientY])], drag: true});
});

document.addEventListener("pointerup", () => {
  if (press && !press.hasMoved) sendChange({edit_point: press.index >= 0 ? [press.index] : [press.pointCount, ...press.toData(press.start)]});
  press = undefined;
});
document.addEventListener("pointercancel", () => (press = undefined));

document.addEventListener("focusin", ({target}) => {
  const plot = findPlot(target);
  if (plot) Plotly.relayout(plot, {shapes: buildFocusRing(plot, getPoints(plot))});
});

document.addEventListener("keydown", (event) => {
  const plot = findPlot(event.target);
  if (!plot || !hasKeyboardFocus(event.target) || hasModifier(event)) return;
  const points = getPoints(plot);
  if (!points.length && event.key !== "a") return;
  const {centre, toScreen, toData} = getScales(plot);
  selectedIndex = points.length ? selectedIndex % points.length : 0;
  const origin = points.length ? toScreen(points[selectedIndex]) : centre;
  const getNeighbour = (step) => toData(origin.map((value, index) => value + STEP_PIXELS * step[index]));
  if (event.key === " ") {
    selectedIndex++;
    Plotly.relayout(plot, {shapes: buildFocusRing(plot, points)});
  } else if (ARROW_STEPS[event.key]) {
    points[selectedIndex] = getNeighbour(ARROW_STEPS[event.key]);
    sendChange({edit_point: [selectedIndex, ...points[selectedIndex]]});
  } else if (event.key === "a") {
    sendChange({edit_point: [points.length, ...getNeighbour([2, 2])]});
    selectedIndex = points.length;
  } else if (["Delete", "Backspace"].includes(event.key)) {
    sendChange({edit_point: [selectedIndex]});
  } else return;
  event.preventDefault();
});
