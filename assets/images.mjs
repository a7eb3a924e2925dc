// Charts as image files: `data-do="image:FORMAT"`, or `image:FORMAT:CHART_ID` for one chart.
import {registerAction} from "./actions.mjs";
import {drawCharts, listPlots} from "./charts.mjs";
import {createElement} from "./dom.mjs";
import {saveFile} from "./downloads.mjs";
import {showNotice, showProgress} from "./notices.mjs";
import {getCamera} from "./scene.mjs";
import {runTask} from "./tasks.mjs";

const LEGEND_HEIGHT = 30;
const HEADING_HEIGHT = 34;
const EXPORT_ZOOM = 1.12; // an exported scene has plotly's own axis labels, which need more room
const DASHES = {dashed: "dash", dotted: "dot"};
const LEGEND = {orientation: "h", x: 0.01, xref: "container", y: 0, yref: "container", yanchor: "bottom", traceorder: "normal"};

/** The page's legends are HTML. For an image, each entry becomes an empty trace in plotly's legend. */
function buildLegendTraces(plot) {
  const findBeside = (node) => node?.parentNode.querySelector(":scope > .legend");
  const legend = plot.parentNode.nextElementSibling?.closest(".legend") ?? findBeside(plot.closest(".panels")) ?? findBeside(plot.closest(".fill"));
  return [...(legend?.children ?? [])].map((item) => {
    const key = item.querySelector(".key");
    const {color, borderTopStyle} = getComputedStyle(key);
    const shape = key.classList[1];
    const name = item.textContent.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
    const type = plot.layout.scene ? {type: "scatter3d", z: [null]} : {type: "scatter"};
    const style = shape === "line"
      ? {mode: "lines", line: {color, width: 3, dash: DASHES[borderTopStyle] ?? "solid"}}
      : {mode: "markers", marker: {color, size: 9, symbol: shape, opacity: Number(shape !== "none")}};
    return {...type, ...style, x: [null], y: [null], name, showlegend: true};
  });
}

function getExportCamera(plot) {
  const camera = getCamera(plot);
  for (const axis of "xyz") camera.eye[axis] = camera.center[axis] + EXPORT_ZOOM * (camera.eye[axis] - camera.center[axis]);
  return camera;
}

function getHeading(plot) {
  const heading = plot.closest(".card")?.querySelector("h2") ?? plot.parentNode.previousElementSibling?.closest("h2");
  return heading?.textContent.split(":")[0];
}

async function saveImage(plot, format) {
  const paper = getComputedStyle(document.documentElement).getPropertyValue("--paper");
  const keys = buildLegendTraces(plot);
  const data = [...plot.data.map((trace) => ({...trace, showlegend: false})), ...keys];
  const layout = {...plot.layout, paper_bgcolor: paper, showlegend: keys.length > 0, legend: LEGEND};
  // The small charts have no axis titles, so they need their heading.
  const title = layout.yaxis?.visible === false && getHeading(plot);
  if (title) Object.assign(layout, {title: {text: title, font: {size: 13}}, margin: {...layout.margin, t: HEADING_HEIGHT}});
  if (layout.scene) layout.scene = {...layout.scene, camera: getExportCamera(plot), bgcolor: paper};
  const height = plot.clientHeight + (keys.length ? LEGEND_HEIGHT : 0) + (title ? HEADING_HEIGHT : 0);
  showNotice("");
  showProgress("Drawing the image");
  const url = await Plotly.toImage({data, layout}, {format, width: plot.clientWidth, height, scale: format === "png" ? 2 : 1});
  saveFile(url, `orthofit-${plot.parentNode.id}.${format}`);
}

/** Save the chart `id`. Without one, ask which if there are several. A 3-D scene has no SVG form. */
async function chooseImage(format, id) {
  await drawCharts(undefined, {includesOffscreen: true});
  const plots = listPlots().filter((plot) => (format === "png" || !plot.layout.scene) && (!id || plot.parentNode.id === id));
  if (!plots.length) return showNotice("There is no such figure on this page.");
  if (plots.length === 1) return saveImage(plots[0], format);
  const buttons = plots.map((plot) => createElement("button", {onclick: () => runTask(() => saveImage(plot, format))}, getHeading(plot) ?? "Main picture"));
  showNotice(`Which figure do you want as ${format.toUpperCase()}?`, "note", ...buttons);
  buttons[0].focus();
}

registerAction("image", (argument) => runTask(() => chooseImage(...argument.split(":"))));
