// A scene's ticks, axis titles and text, as HTML over the canvas. Plotly's own are slanted, blurred
// and overlapping triangles, which are slow to make.
import {createElement, measureText} from "./dom.mjs";
import {AXIS_NAMES, createProjector} from "./projection.mjs";

const GAP_PIXELS = 6;
const MIN_EDGE_PIXELS = 36; // a shorter edge is seen end-on, and gets no labels
const textWidths = new Map();

function createLabel(text, font, fallback) {
  const {size, color, family} = {...fallback, ...font};
  const key = `${size} ${family} ${text}`;
  if (!textWidths.has(key)) textWidths.set(key, measureText(text, {size, family}));
  return {text, size, color, width: textWidths.get(key), height: 1.2 * size};
}

const getReach = (label, [dx, dy]) => (Math.abs(dx) * label.width + Math.abs(dy) * label.height) / 2;

/** Return `label` with its near side `distance` pixels from a point, along `direction`. */
function alignLabel(label, [left, top, depth], direction, distance) {
  const offset = distance + getReach(label, direction);
  return {...label, depth, left: left + offset * direction[0] - label.width / 2, top: top + offset * direction[1] - label.height / 2};
}

function areOverlapping(first, second) {
  const overlapsAlong = (start, size, gap) => first[start] < second[start] + second[size] + gap && second[start] < first[start] + first[size] + gap;
  return overlapsAlong("left", "width", GAP_PIXELS) && overlapsAlong("top", "height", 0);
}

/** Return a point on the labelled edge of each axis: the floor's near edges, and the leftmost upright. */
function chooseEdges(ranges, eye, project) {
  const [nearX, nearY] = [0, 1].map((index) => ranges[index][Number(eye[index] > 0)]);
  const floor = ranges[2][Number(eye[2] < 0)];
  const uprights = ranges[0].flatMap((x) => ranges[1].map((y) => [x, y, floor]));
  const leftmost = uprights.reduce((best, corner) => (project(...corner)[0] < project(...best)[0] ? corner : best));
  return [[0, nearY, floor], [nearX, 0, floor], leftmost];
}

function computeAxisLabels(axis, index, edge, project, centre, font) {
  const locate = (value) => project(...edge.with(index, value));
  const [start, end] = axis.range.map(locate);
  const length = Math.hypot(end[0] - start[0], end[1] - start[1]);
  if (!(length > MIN_EDGE_PIXELS) || axis.visible === false) return {titles: [], ticks: []};
  const middle = locate((axis.range[0] + axis.range[1]) / 2);
  const normal = [(end[1] - start[1]) / length, (start[0] - end[0]) / length];
  const sign = Math.sign(normal[0] * (middle[0] - centre[0]) + normal[1] * (middle[1] - centre[1])) || 1;
  const outward = normal.map((value) => sign * value);
  let ticks = (axis.tickvals ?? []).map((value, tick) => alignLabel(createLabel(axis.ticktext[tick], axis.tickfont, font), locate(value), outward, GAP_PIXELS));
  const tickDepth = 2 * Math.max(0, ...ticks.map((tick) => getReach(tick, outward)));
  const isCrowded = (labels) => labels.some((label, position) => position && areOverlapping(label, labels[position - 1]));
  while (isCrowded(ticks)) ticks = ticks.filter((_, position) => position % 2 === 0);
  const title = createLabel(axis.title?.text ?? "", axis.title?.font, font);
  // A long title beside the upright would take width from the picture, so it goes above.
  const isAbove = index === 2 && title.width > 2 * title.height;
  const top = start[1] < end[1] ? start : end;
  return {ticks, titles: [isAbove ? alignLabel(title, top, [0, -1], 2 * GAP_PIXELS) : alignLabel(title, middle, outward, 2.5 * GAP_PIXELS + tickDepth)]};
}

/** Return the `titles`, and each axis's `ticks`, for a camera `basis`, as rectangles with text. */
export function computeLabels(basis, layout) {
  const project = createProjector(basis, layout);
  const axes = AXIS_NAMES.map((name) => layout.scene[`${name}axis`]);
  const ranges = axes.map((axis) => axis.range);
  const centre = project(...ranges.map(([low, high]) => (low + high) / 2));
  const parts = chooseEdges(ranges, basis.eye, project).map((edge, index) => computeAxisLabels(axes[index], index, edge, project, centre, layout.font));
  return {titles: parts.flatMap((part) => part.titles), ticks: parts.map((part) => part.ticks)};
}

/** Return, for each text of the traces, its alternative positions in order of preference. */
function computeTextLabels(basis, layout, traces) {
  const project = createProjector(basis, layout);
  return traces.filter((trace) => trace.mode?.includes("text") && Array.isArray(trace.text)).flatMap((trace) =>
    trace.text.flatMap((text, index) => {
      if (!text) return [];
      const label = createLabel(text, trace.textfont, layout.font);
      const anchor = project(trace.x[index], trace.y[index], trace.z[index]);
      return [[[0, -1], [0, 1], [1, 0], [-1, 0]].map((direction) => alignLabel(label, anchor, direction, GAP_PIXELS / 2))];
    }));
}

/** Fill `overlay` with the labels that are inside the scene and do not overlap. */
export function drawLabels(overlay, basis, layout, traces) {
  const {titles, ticks} = computeLabels(basis, layout);
  const clamp = (value, limit) => Math.min(Math.max(value, 0), limit);
  const clampedTitles = titles.map((title) => ({...title, left: clamp(title.left, layout.width - title.width), top: clamp(title.top, layout.height - title.height)}));
  const isInside = ({left, top, width, height, depth}) => depth > 0 && left >= 0 && top >= 0 && left + width <= layout.width + 0.5 && top + height <= layout.height + 0.5;
  const labels = [];
  for (const candidates of [...clampedTitles.map((title) => [title]), ...computeTextLabels(basis, layout, traces), ...ticks.flat().map((tick) => [tick])]) {
    const label = candidates.find((candidate) => isInside(candidate) && !labels.some((other) => areOverlapping(candidate, other)));
    if (label) labels.push(label);
  }
  while (overlay.children.length > labels.length) overlay.lastChild.remove();
  labels.forEach(({text, size, color, left, top}, index) => {
    const element = overlay.children[index] ?? overlay.appendChild(createElement("span"));
    if (element.textContent !== text) element.textContent = text;
    Object.assign(element.style, {left: `${Math.round(left)}px`, top: `${Math.round(top)}px`, fontSize: `${size}px`, color});
  });
}
