// Times a gesture to the painted scene. It knows the browser and plotly, and nothing of either app.
// The clock starts at the event's own time stamp, so a busy page's delay in handling it counts.
// It stops once new points have gone to WebGL and been drawn, and a pixel has been read back.

const GESTURE_EVENTS = ["keydown", "pointerdown", "pointermove", "change"];

let gl; // the context that drew last
let activityTime = 0; // when the page last drew or changed
let measurement;
let elapsedSeconds;
let firstChartSeconds;
let originalReact;

function samplePoints() {
  const traces = document.querySelector("#cloud .js-plotly-plot")?._fullData ?? [];
  return traces.filter((trace) => trace.type === "scatter3d").map((trace) => trace.z?.slice(0, 4) ?? "").join("");
}

function listenToCalls(names, listener) {
  for (const {prototype} of [WebGLRenderingContext, WebGL2RenderingContext]) {
    for (const name of names) {
      const original = prototype[name];
      prototype[name] = function (...args) {
        listener(this);
        return original.apply(this, args);
      };
    }
  }
}

// A new ResizeObserver reports after a frame's animation callbacks and before its paint, whether
// or not that frame has already begun. Reading a pixel waits for the GPU.
function waitForFrame() {
  return new Promise((resolve) => {
    const observer = new ResizeObserver(() => {
      observer.disconnect();
      gl?.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      scheduler.postTask(() => resolve(performance.now()), {priority: "user-blocking"});
    });
    observer.observe(document.documentElement);
  });
}

function stopMeasurement() {
  const {startTime, resolve} = measurement;
  measurement = undefined;
  waitForFrame().then((endTime) => resolve((endTime - startTime) / 1000));
}

listenToCalls(["bufferData", "bufferSubData"], () => {
  if (measurement?.startTime && !measurement.isDone) measurement.hasNewPoints ||= samplePoints() !== measurement.oldPoints;
});
listenToCalls(["drawArrays", "drawElements"], (context) => {
  gl = context;
  activityTime = performance.now();
  if (measurement?.hasNewPoints) stopMeasurement();
});
new MutationObserver(() => {
  activityTime = performance.now();
  if (measurement?.startTime && measurement.isDone?.()) stopMeasurement();
}).observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
for (const name of GESTURE_EVENTS) {
  addEventListener(name, (event) => measurement?.eventName === name && (measurement.startTime ??= event.timeStamp), true);
}

/** Time from the next event `eventName` to a new scene, or else until `isDone()` holds. */
function startMeasurement(eventName, isDone) {
  elapsedSeconds = new Promise((resolve) => (measurement = {eventName, isDone, resolve, oldPoints: samplePoints()}));
}

/** Also time the started measurement to the frame after the first chart that it redraws. */
function trackFirstChart() {
  const current = measurement;
  originalReact ??= Plotly.react;
  firstChartSeconds = undefined;
  Plotly.react = (...args) => {
    Plotly.react = originalReact;
    return originalReact(...args).finally(() => {
      firstChartSeconds = waitForFrame().then((endTime) => (endTime - current.startTime) / 1000);
    });
  };
}

function readSeconds(timeoutSeconds) {
  const timeout = new Promise((_, reject) => setTimeout(reject, 1000 * timeoutSeconds, new Error("Nothing new was painted.")));
  return Promise.race([elapsedSeconds, timeout]);
}

async function waitForRest(quietSeconds) {
  do await new Promise((resolve) => setTimeout(resolve, 50));
  while (performance.now() - activityTime < 1000 * quietSeconds);
  await waitForFrame();
}

// The benchmark's Python side reaches the stopwatch through this object.
window.stopwatch = Object.freeze({
  startMeasurement,
  trackFirstChart,
  readSeconds,
  waitForRest,
  waitForFrame,
  readFirstChartSeconds: () => firstChartSeconds,
  isDrawn: () => Boolean(gl && samplePoints()),
});
