// The 3-D scene. Only this module touches plotly's private objects; tests/browser/test_scene.py
// covers each use.
import {createElement} from "./dom.mjs";
import {createPrimitives, hasPrimitives} from "./primitives.mjs";
import {AXIS_NAMES, createProjector, getMatrixBasis} from "./projection.mjs";
import {drawLabels} from "./scene_labels.mjs";

const SOFTWARE_RENDERER = /swiftshader|llvmpipe|software|basic render/i;
const MAX_MOVING_POINTS = 6000; // without a graphics card, until the scene has been still for REST_MS
const REST_MS = 300;

const traceSignatures = new WeakMap(); // input trace -> its content, to skip those that have not changed
const states = new WeakMap(); // plotly's scene -> our state for it
const patchedModules = new WeakSet();

const doNothing = () => {};
const getScene = (plot) => (plot?._fullLayout?.scene?._scene?.glplot ? plot._fullLayout.scene._scene : undefined);

export const hasScene = (plot) => Boolean(getScene(plot));

/** Return the live camera, or undefined. The public layout has it only as of the last mouse release. */
export const getCamera = (plot) => getScene(plot)?.getCamera();

export function moveCamera(plot, eye, centre) {
  const scene = getScene(plot);
  if (!scene) return;
  scene.camera.lookAt(eye, centre, [0, 0, 1]);
  plot.layout.scene.camera = scene.getCamera();
  markMoving(scene);
}

/** Return the projector of the picture on screen, or undefined. */
export function getProjector(plot) {
  const scene = getScene(plot);
  return scene && plot.layout.meta && createProjector(getMatrixBasis(scene.glplot.cameraParams.view), plot.layout);
}

export const listHoverTraces = (plot) => plot._fullData.filter((trace) => trace.type === "scatter3d" && trace.visible === true && trace.hoverinfo !== "skip");

/** Show plotly's hover label for `point`, which is `{trace, index}`, or hide it. The scene is not redrawn. */
export function showHover(plot, point, isClick = false) {
  const scene = getScene(plot);
  if (!scene) return;
  const {selection} = scene.glplot;
  const drawn = point && scene.traces[point.trace.uid];
  const object = drawn?.scatterPlot ?? drawn?.linePlot ?? null;
  if (object === selection.object && (!object || (point.index === selection.index && !isClick))) return;
  const position = object && AXIS_NAMES.map((name, axis) => point.trace[name][point.index] * scene.dataScale[axis]);
  Object.assign(selection, {object, data: {index: point?.index}, dataCoordinate: position, distance: isClick ? 0 : 5, buttons: Number(isClick)});
  scene.render();
  Object.assign(selection, {distance: 5, buttons: 0});
}

/** Draw only a sample of a dense cloud until the scene is at rest. */
function markMoving(scene) {
  const state = states.get(scene);
  const count = scene.glplot.objects.reduce((sum, object) => sum + (object.isDense ? object.count : 0), 0);
  clearTimeout(state.restTimer);
  state.fraction = state.isSoftware ? Math.min(MAX_MOVING_POINTS / count, 1) : 1;
  if (state.fraction === 1) return;
  state.restTimer = setTimeout(() => {
    state.fraction = 1;
    scene.glplot?.update();
  }, REST_MS);
}

/** Return what plotly's scene expects of a drawn trace, with our own primitives as its objects. */
function createPrimitiveTrace(scene, firstData) {
  const objects = createPrimitives(scene.glplot.gl, firstData, () => states.get(scene)?.fraction ?? 1);
  const trace = {
    scatterPlot: objects.at(-1),
    update(data) {
      trace.data = data;
      for (const object of objects) object.update(data, scene.dataScale);
      if (data.meta?.dense && states.has(scene)) markMoving(scene);
    },
    handlePick(selection) {
      if (!objects.includes(selection.object)) return false;
      const {index} = selection.data;
      const text = trace.data.hovertext || trace.data.text;
      const traceCoordinate = AXIS_NAMES.map((name) => trace.data[name][index]);
      return Object.assign(selection, {index, traceCoordinate, textLabel: Array.isArray(text) ? text[index] : text});
    },
    dispose() {
      for (const object of objects) {
        scene.glplot.remove(object);
        object.dispose();
      }
    },
  };
  for (const object of objects) scene.glplot.add(Object.assign(object, {_trace: trace}));
  trace.update(firstData);
  return trace;
}

/** Make a trace type use our primitives, leave its text to the labels, and skip unchanged traces. */
function patchTraceModule(module) {
  if (patchedModules.has(module)) return;
  patchedModules.add(module);
  const createTrace = module.plot;
  module.plot = (scene, firstData) => {
    const removeText = (data) => (states.has(scene) && data.mode?.includes("text") ? {...data, mode: data.mode.replace("text", "")} : data);
    const getSignature = (data) => `${traceSignatures.get(data._input) ?? Math.random()} ${scene.dataScale}`;
    // An exported image keeps plotly's drawing, which has text, except for dense clouds.
    const isPrimitive = states.has(scene) ? hasPrimitives(firstData._input) : firstData.meta?.dense;
    const trace = isPrimitive ? createPrimitiveTrace(scene, firstData) : createTrace(scene, removeText(firstData));
    const update = trace.update.bind(trace);
    let signature = getSignature(firstData);
    trace.update = (data) => {
      const previous = signature;
      signature = getSignature(data);
      if (signature === previous) trace.data = data;
      else update(removeText(data));
    };
    return trace;
  };
}

/** Plotly deletes a shader with its last user, and would compile it again for the next update. */
function cacheShaders(object) {
  for (const shader of Object.values(object ?? {})) if (shader?._vref) shader.dispose = doNothing;
}

function patchScene(plot, scene, onLoss) {
  const {glplot} = scene;
  const {gl, add} = glplot;
  const overlay = plot.appendChild(createElement("div", {className: "scene-labels", ariaHidden: "true"}));
  const renderer = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  const state = {isSoftware: SOFTWARE_RENDERER.test(renderer), fraction: 1};
  states.set(scene, state);
  glplot.pixelRatio = state.isSoftware ? 1 : Math.max(2, Math.min(devicePixelRatio, 3));
  // Each time plotly selects the turntable, it ignores camera changes for the next 500 ms.
  scene.camera.view.setMode("turntable");
  scene.updateFx = doNothing;
  glplot.mouseListener.enabled = false; // picking.mjs replaces it
  glplot.axes._text = {update: doNothing, bind: doNothing, unbind: doNothing, drawTicks: doNothing, drawLabel: doNothing, dispose: doNothing};
  glplot.add = (object) => {
    Object.assign(object, {pickSlots: 0, drawPick: null});
    cacheShaders(object);
    add(object);
  };
  glplot.onrender = () => {
    if (!plot.layout.meta) return;
    // Plotly's own handler rebuilds the axes, which is needed only when they have changed.
    const axes = JSON.stringify([scene.dataScale, ...AXIS_NAMES.map((name) => plot.layout.scene[`${name}axis`])]);
    cacheShaders(glplot.axes._lines);
    if (axes !== state.axes || glplot.selection.object) scene.render();
    state.axes = axes;
    drawLabels(overlay, getMatrixBasis(glplot.cameraParams.view), plot.layout, plot.data);
  };
  // Plotly would wait for the lost context to be restored, which browsers do only on request.
  glplot.oncontextloss = () => setTimeout(() => {
    plot.dispatchEvent(new CustomEvent("scenelost", {detail: {camera: scene.getCamera()}}));
    overlay.remove();
    Plotly.purge(plot);
    onLoss();
  });
  plot.on("plotly_relayouting", () => markMoving(scene));
  for (const name of ["wheel", "touchmove"]) glplot.canvas.addEventListener(name, () => markMoving(scene), {passive: true});
}

/** Give `plot` an empty scene, and return whether it got a WebGL context. `onLoss()` reports its loss. */
export function startScene(plot, config, onLoss) {
  // Any text would be turned into triangles, which takes a few hundred ms the first time.
  const scene = Object.fromEntries(AXIS_NAMES.map((name) => [`${name}axis`, {title: {text: ""}, tickvals: [], range: [-1, 1], showgrid: false, zeroline: false}]));
  const layout = {width: plot.clientWidth, height: plot.clientHeight, margin: {l: 0, r: 0, t: 0, b: 0}, scene: {...scene, dragmode: "orbit"}}; // see patchScene
  try {
    // Traces without points draw nothing, but give access to their modules.
    Plotly.newPlot(plot, [{type: "scatter3d"}, {type: "mesh3d"}], layout, {...config, plotGlPixelRatio: 1}).catch(doNothing);
  } catch {
    // Without a context, plotly throws after it has shown its own message.
  }
  if (!getScene(plot)) {
    Plotly.purge(plot);
    return false;
  }
  for (const trace of plot._fullData) patchTraceModule(trace._module);
  patchScene(plot, getScene(plot), onLoss);
  return true;
}

/** Draw a figure. A trace whose entry in `signatures` is the same as before is not rebuilt. */
export function drawScene(plot, traces, layout, signatures) {
  const counts = {};
  traces.forEach((trace, index) => {
    const kind = `${trace.type}${trace.mode ?? ""}${hasPrimitives(trace)}`.replace(/\W/g, "");
    counts[kind] = (counts[kind] ?? 0) + 1;
    trace.uid = kind + counts[kind];
    traceSignatures.set(trace, signatures[index]);
  });
  showHover(plot); // its index would mean another point in the new data
  return Plotly.react(plot, traces, layout);
}
