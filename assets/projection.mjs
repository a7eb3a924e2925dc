// The geometry of a 3-D scene: from a trace's coordinates to pixels.

export const AXIS_NAMES = ["x", "y", "z"];
export const FOCAL_LENGTH = 1 / Math.tan(Math.PI / 8); // plotly's vertical field of view is 45°

export const toVector = ({x, y, z}) => [x, y, z];
export const toPoint = ([x, y, z]) => ({x, y, z});
export const addScaled = (origin, factor, direction) => origin.map((value, index) => value + factor * direction[index]);
const dot = (first, second) => first[0] * second[0] + first[1] * second[1] + first[2] * second[2];
const cross = ([a, b, c], [d, e, f]) => [b * f - c * e, c * d - a * f, a * e - b * d];
const normalize = (vector) => vector.map((value) => value / Math.hypot(...vector));

/** Return the eye and the unit vectors `right`, `up` and `back` of a turntable camera. */
export function getCameraBasis({eye, center}) {
  const back = normalize(addScaled(toVector(eye), -1, toVector(center)));
  const right = normalize(cross([0, 0, 1], back));
  return {eye: toVector(eye), right, up: cross(back, right), back};
}

/** Return the same from a column-major view matrix. */
export function getMatrixBasis(view) {
  const [right, up, back] = [0, 1, 2].map((row) => [view[row], view[4 + row], view[8 + row]]);
  const eye = [0, 1, 2].map((index) => -(right[index] * view[12] + up[index] * view[13] + back[index] * view[14]));
  return {eye, right, up, back};
}

/** Return a map of a trace's (x, y, z) to `[left, top, depth]`, in pixels and scene units. */
export function createProjector({eye, right, up, back}, {scene, width, height}) {
  const ranges = AXIS_NAMES.map((name) => scene[`${name}axis`].range);
  const scales = ranges.map(([low, high], index) => scene.aspectratio[AXIS_NAMES[index]] / (high - low));
  const offset = ranges.map(([low, high], index) => (-scales[index] * (low + high)) / 2 - eye[index]);
  const [r, u, b] = [right, up, back].map((axis) => [...axis.map((value, index) => value * scales[index]), dot(axis, offset)]);
  const focus = (FOCAL_LENGTH * height) / 2;
  return (x, y, z) => {
    const depth = -(b[0] * x + b[1] * y + b[2] * z + b[3]);
    const left = width / 2 + (focus * (r[0] * x + r[1] * y + r[2] * z + r[3])) / depth;
    return [left, height / 2 - (focus * (u[0] * x + u[1] * y + u[2] * z + u[3])) / depth, depth];
  };
}
