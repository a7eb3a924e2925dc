// Markers, lines and flat meshes as objects of plotly's 3-D scene, with two small shader programs.
// Plotly's own compile fourteen, and make each marker from dozens of triangles, so that 100,000
// take seconds without a graphics card.
import {createColourReader, packColour} from "./colours.mjs";

const VERTEX_HEADER = `
attribute vec3 position;
attribute vec4 colour;
uniform mat4 model, view, projection;
uniform float size, opacity;
varying vec4 rgba;`;

const POINT_PROGRAM = {
  attributes: [["position", 3], ["colour", 4]],
  vertex: `${VERTEX_HEADER}
uniform float depthCue;
void main() {
  vec4 relative = view * model * vec4(position, 1.0);
  gl_Position = projection * relative;
  gl_PointSize = size;
  // Nearer points are lighter, which separates surfaces of one colour.
  rgba = vec4(colour.rgb * clamp(1.0 + depthCue * (relative.z - view[3].z), 0.7, 1.2), colour.a * opacity);
}`,
  fragment: `
precision highp float;
uniform float size, shape;
varying vec4 rgba;
void main() {
  vec2 offset = abs(gl_PointCoord - 0.5) * size;
  float radius = 0.5 * size - 0.5, longer = max(offset.x, offset.y), inside = 1.0;
  if (shape > 3.5) inside = min(radius - longer, 0.3 * radius - min(offset.x, offset.y));
  else if (shape > 2.5) inside = 0.8 - abs(radius - 0.8 - length(offset));
  else if (shape > 1.5) inside = 0.707 * (radius - offset.x - offset.y);
  else if (shape > 0.5) inside = radius - length(offset);
  float coverage = min(inside + 0.5, 1.0);
  if (coverage < 0.2) discard;
  gl_FragColor = vec4(rgba.rgb, 1.0) * rgba.a * coverage;
}`,
};

// A line segment is two triangles, whose vertices move `size` / 2 pixels to their `side`.
const TRIANGLE_PROGRAM = {
  attributes: [["position", 3], ["colour", 4], ["opposite", 3], ["side", 1]],
  vertex: `${VERTEX_HEADER}
attribute vec3 opposite;
attribute float side;
uniform vec2 viewport;
void main() {
  vec4 start = projection * (view * (model * vec4(position, 1.0)));
  vec4 end = projection * (view * (model * vec4(opposite, 1.0)));
  vec2 direction = normalize((end.xy * start.w - start.xy * end.w) * viewport + 1e-6);
  gl_Position = start + vec4(side * size * start.w * vec2(-direction.y, direction.x) / viewport, 0.0, 0.0);
  rgba = vec4(colour.rgb, 1.0) * colour.a * opacity;
}`,
  fragment: "precision mediump float; varying vec4 rgba; void main() { gl_FragColor = rgba; }",
};

// Each symbol's shape in the shader, and its width in pixels for a plotly marker of size 1.
const SYMBOLS = {square: [0, 2.4], circle: [1, 3], diamond: [2, 3.05], "circle-open": [3, 2.6], cross: [4, 1.45]};
const SEGMENT_CORNERS = [[0, 1], [0, -1], [1, -1], [1, -1], [0, -1], [1, 1]]; // [end, side]
const SHUFFLE_PRIME = 1000003; // a stride that makes every prefix of the vertices an even sample
const MIN_LINE_PIXELS = 0.8;
const DENSE_DEPTH_CUE = 0.3;

const programs = new WeakMap(); // WebGL context -> source -> {program, uniforms}

function getProgram(gl, source) {
  if (!programs.has(gl)) programs.set(gl, new Map());
  if (!programs.get(gl).has(source)) {
    const program = gl.createProgram();
    for (const [type, text] of [[gl.VERTEX_SHADER, source.vertex], [gl.FRAGMENT_SHADER, source.fragment]]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    source.attributes.forEach(([name], location) => gl.bindAttribLocation(program, location, name));
    gl.linkProgram(program);
    programs.get(gl).set(source, {program, locations: {}});
  }
  return programs.get(gl).get(source);
}

/** An object that a gl-plot3d scene can draw. `getFraction()` gives the share of a dense cloud to draw. */
class Primitive {
  constructor(gl, source, getFraction) {
    Object.assign(this, {gl, source, getFraction, count: 0, buffer: gl.createBuffer(), arrays: gl.getExtension("OES_vertex_array_object")});
    this.vertexArray = this.arrays.createVertexArrayOES();
    this.arrays.bindVertexArrayOES(this.vertexArray);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    const getBytes = ([name, length]) => (name === "colour" ? length : 4 * length);
    const stride = source.attributes.reduce((sum, attribute) => sum + getBytes(attribute), 0);
    let offset = 0;
    source.attributes.forEach(([name, length], location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, length, name === "colour" ? gl.UNSIGNED_BYTE : gl.FLOAT, name === "colour", stride, offset);
      offset += getBytes([name, length]);
    });
    this.arrays.bindVertexArrayOES(null);
  }

  loadVertices(vertices, count, style) {
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, this.buffer);
    this.gl.bufferData(this.gl.ARRAY_BUFFER, vertices, this.gl.DYNAMIC_DRAW);
    Object.assign(this, {count, style, dirty: true});
  }

  // Translucent objects are blended in the opaque pass: plotly's other pass draws everything again.
  isOpaque() {
    return this.count > 0;
  }

  draw(camera) {
    const {gl, style} = this;
    const {program, locations} = getProgram(gl, this.source);
    const locate = (name) => (name in locations ? locations[name] : (locations[name] = gl.getUniformLocation(program, name)));
    gl.useProgram(program);
    for (const name of ["model", "view", "projection"]) gl.uniformMatrix4fv(locate(name), false, camera[name]);
    for (const name of ["opacity", "shape", "depthCue"]) gl.uniform1f(locate(name), style[name] ?? 0);
    gl.uniform1f(locate("size"), style.size * this.pixelRatio);
    gl.uniform2f(locate("viewport"), gl.drawingBufferWidth, gl.drawingBufferHeight);
    if (!this.isDense) gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthMask(style.opacity === 1);
    this.arrays.bindVertexArrayOES(this.vertexArray);
    gl.drawArrays(this.source === POINT_PROGRAM ? gl.POINTS : gl.TRIANGLES, 0, Math.ceil(this.count * (this.isDense ? this.getFraction() : 1)));
    this.arrays.bindVertexArrayOES(null);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  dispose() {
    this.gl.deleteBuffer(this.buffer);
    this.arrays.deleteVertexArrayOES(this.vertexArray);
  }
}

/** Return an empty vertex buffer, and `writePoint(offset, index)` to put a point of `trace` into it. */
function createVertices(length, {x, y, z}, scales) {
  const floats = new Float32Array(length);
  const writePoint = (offset, index) => {
    floats[offset] = x[index] * scales[0];
    floats[offset + 1] = y[index] * scales[1];
    floats[offset + 2] = z[index] * scales[2];
  };
  const isFinite = (index) => Number.isFinite(x[index]) && Number.isFinite(y[index]) && Number.isFinite(z[index]);
  return {floats, colours: new Uint32Array(floats.buffer), writePoint, isFinite};
}

class Markers extends Primitive {
  update(trace, scales) {
    const {marker, x} = trace;
    const {floats, colours, writePoint, isFinite} = createVertices(4 * x.length, trace, scales);
    const readColour = createColourReader(marker);
    let count = 0;
    for (let step = 0; step < x.length; step++) {
      const index = (step * SHUFFLE_PRIME) % x.length;
      if (!isFinite(index)) continue;
      writePoint(4 * count, index);
      colours[4 * count++ + 3] = readColour(index);
    }
    this.isDense = Boolean(trace.meta?.dense);
    const [shape, width] = this.isDense ? [0, 1] : SYMBOLS[marker.symbol];
    this.loadVertices(floats, count, {shape, size: width * marker.size, opacity: trace.opacity * marker.opacity, depthCue: this.isDense ? DENSE_DEPTH_CUE : 0});
  }
}

class Lines extends Primitive {
  update(trace, scales) {
    const {floats, colours, writePoint, isFinite} = createVertices(8 * SEGMENT_CORNERS.length * trace.x.length, trace, scales);
    const colour = packColour(trace.line.color);
    let count = 0;
    for (let index = 0; index < trace.x.length - 1; index++) {
      if (!isFinite(index) || !isFinite(index + 1)) continue;
      for (const [end, side] of SEGMENT_CORNERS) {
        writePoint(8 * count, index + end);
        colours[8 * count + 3] = colour;
        writePoint(8 * count + 4, index + 1 - end);
        floats[8 * count++ + 7] = side;
      }
    }
    this.loadVertices(floats, count, {size: Math.max(trace.line.width / 2, MIN_LINE_PIXELS), opacity: trace.opacity}); // as wide as plotly's
  }
}

class Mesh extends Primitive {
  update(trace, scales) {
    const indices = Array.from(trace.i).flatMap((first, triangle) => [first, trace.j[triangle], trace.k[triangle]]);
    const {floats, colours, writePoint} = createVertices(8 * indices.length, trace, scales);
    const colour = packColour(trace.color);
    indices.forEach((index, vertex) => {
      writePoint(8 * vertex, index);
      colours[8 * vertex + 3] = colour;
    });
    this.loadVertices(floats, indices.length, {size: 0, opacity: trace.opacity});
  }
}

/** Return whether `createPrimitives` can draw `trace`. Plotly draws any other. */
export function hasPrimitives({type, mode = "", line, marker, color, i}) {
  if (type === "mesh3d") return Boolean(color && i);
  const isPlainLine = typeof line?.color === "string" && (line.dash ?? "solid") === "solid";
  const isPlainMarker = typeof marker?.size === "number" && (marker.symbol ?? "circle") in SYMBOLS;
  return Boolean(mode) && (isPlainLine || !mode.includes("lines")) && (isPlainMarker || !mode.includes("markers"));
}

/** Return the objects that draw `trace`. Each must then be given `update(trace, scales)`. */
export function createPrimitives(gl, {type, mode}, getFraction) {
  if (type === "mesh3d") return [new Mesh(gl, TRIANGLE_PROGRAM)];
  const lines = mode.includes("lines") ? [new Lines(gl, TRIANGLE_PROGRAM)] : [];
  return mode.includes("markers") ? [...lines, new Markers(gl, POINT_PROGRAM, getFraction)] : lines;
}
