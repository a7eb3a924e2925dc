// Chooses a camera's distance so that the data and the axis labels fill the chart, whatever its shape.
import {AXIS_NAMES, FOCAL_LENGTH, addScaled, createProjector, getCameraBasis, toPoint, toVector} from "./projection.mjs";
import {computeLabels} from "./scene_labels.mjs";

const MARGIN_PIXELS = 14;
const MAX_POINTS_PER_TRACE = 3000;
const ITERATION_COUNT = 7;
const MIN_DISTANCE = 1.3; // the box's corners are 1 from its centre

/** Return a sample of the traces' points that are inside the axis ranges. */
function samplePoints(traces, {scene}) {
  const ranges = AXIS_NAMES.map((name) => scene[`${name}axis`].range);
  const points = [];
  for (const {x = [], y, z} of traces) {
    for (let index = 0; index < x.length; index += Math.ceil(x.length / MAX_POINTS_PER_TRACE)) {
      const point = [x[index], y[index], z[index]];
      if (point.every((value, axis) => ranges[axis][0] <= value && value <= ranges[axis][1])) points.push(point);
    }
  }
  return points;
}

/** Return the bounding rectangle of `points` and `labels`, in pixels from the chart's centre. */
function measureBounds(basis, points, labels, layout) {
  const project = createProjector(basis, layout);
  const bounds = {left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity};
  const include = (x, y) => {
    bounds.left = Math.min(bounds.left, x - layout.width / 2);
    bounds.right = Math.max(bounds.right, x - layout.width / 2);
    bounds.top = Math.min(bounds.top, y - layout.height / 2);
    bounds.bottom = Math.max(bounds.bottom, y - layout.height / 2);
  };
  for (const point of points) include(...project(...point));
  for (const {left, top, width, height} of labels) {
    include(left, top);
    include(left + width, top + height);
  }
  return bounds;
}

/** Return the two ticks nearest to the chart's centre. They give the scale, so the rest may be cropped. */
function selectCentralTicks(ticks, {width, height}) {
  const getOffset = ({left, top}) => Math.max(Math.abs(left / width - 0.5), Math.abs(top / height - 0.5));
  return ticks.toSorted((first, second) => getOffset(first) - getOffset(second)).slice(0, 2);
}

/** Return `camera` moved along its line of sight, and sideways too if `canPan`, to frame `traces`. */
export function fitCamera(camera, traces, layout, canPan) {
  const points = samplePoints(traces, layout);
  const {right, up, back} = getCameraBasis(camera);
  let centre = toVector(camera.center);
  let distance = Math.hypot(...addScaled(toVector(camera.eye), -1, centre));
  for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    const basis = {eye: addScaled(centre, distance, back), right, up, back};
    const {titles, ticks} = computeLabels(basis, layout);
    const bounds = measureBounds(basis, points, [...titles, ...ticks.flatMap((axisTicks) => selectCentralTicks(axisTicks, layout))], layout);
    const [x, y] = canPan ? [(bounds.left + bounds.right) / 2, (bounds.top + bounds.bottom) / 2] : [0, 0];
    const across = Math.max(x - bounds.left, bounds.right - x) / (layout.width / 2 - MARGIN_PIXELS);
    const down = Math.max(y - bounds.top, bounds.bottom - y) / (layout.height / 2 - MARGIN_PIXELS);
    const ratio = Math.max(across, down);
    if (!(ratio > 0 && ratio < Infinity)) break;
    // Damped, because near corners move faster on screen than the centre does.
    const unitsPerPixel = (0.7 * 2 * distance) / (FOCAL_LENGTH * layout.height);
    centre = addScaled(addScaled(centre, x * unitsPerPixel, right), -y * unitsPerPixel, up);
    distance = Math.max(distance * ratio ** 0.7, MIN_DISTANCE);
  }
  return {...camera, center: toPoint(centre), eye: toPoint(addScaled(centre, distance, back))};
}

/** Return whether `camera` shows all of the points of `traces`. */
export function areAllVisible(camera, traces, layout) {
  const {left, right, top, bottom} = measureBounds(getCameraBasis(camera), samplePoints(traces, layout), [], layout);
  return Math.max(-left, right) <= layout.width / 2 && Math.max(-top, bottom) <= layout.height / 2;
}
