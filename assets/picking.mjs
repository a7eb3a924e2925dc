// Hover and click in the 3-D scene. Points are projected here rather than read from plotly's pick
// buffer, which planes, cones and lines also fill, and which costs a second drawing of the scene.
import {getMarkChange} from "./figures.mjs";
import {getProjector, listHoverTraces, showHover} from "./scene.mjs";

const MOUSE_RADIUS_PIXELS = 10;
const TOUCH_RADIUS_PIXELS = 18;
const DENSE_RADIUS_PIXELS = 2.5; // within this, the frontmost point of a dense cloud wins
const DRAG_THRESHOLD_PIXELS = 4;

/** Return `{trace, index}` of the point nearest to the pointer, or undefined if none is near. */
function findPoint(plot, event) {
  const project = getProjector(plot);
  if (!project) return undefined;
  const box = plot.getBoundingClientRect();
  const [pointerLeft, pointerTop] = [event.clientX - box.left, event.clientY - box.top];
  let bestScore = (event.pointerType === "touch" ? TOUCH_RADIUS_PIXELS : MOUSE_RADIUS_PIXELS) ** 2;
  let best;
  for (const trace of listHoverTraces(plot)) {
    const {x, y, z} = trace;
    const minScore = trace.meta?.dense ? DENSE_RADIUS_PIXELS ** 2 : 0;
    for (let index = 0; index < x.length; index++) {
      const [left, top, depth] = project(x[index], y[index], z[index]);
      const score = Math.max((left - pointerLeft) ** 2 + (top - pointerTop) ** 2, minScore) + 1e-3 * depth;
      if (depth > 0 && score < bestScore) [bestScore, best] = [score, {trace, index}];
    }
  }
  return best;
}

/** Show hover labels on `plot`, and call `onClick(trace, index)` for a press that does not move. */
export function attachPointer(plot, onClick) {
  let press;
  const hover = (point, isClick) => {
    showHover(plot, point, isClick);
    plot.classList.toggle("clickable", Boolean(point && getMarkChange(point.trace, point.index)));
  };
  plot.addEventListener("pointerdown", (event) => (press = event.isPrimary ? event : undefined), true);
  plot.addEventListener("pointermove", (event) => {
    if (press && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG_THRESHOLD_PIXELS) press = undefined;
    if (!press) hover(event.buttons ? undefined : findPoint(plot, event));
  }, true);
  plot.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hover());
  plot.addEventListener("pointerup", (event) => {
    const point = press && !event.button ? findPoint(plot, event) : undefined;
    press = undefined;
    hover(point, true);
    if (point) onClick(point.trace, point.index);
  }, true);
}
