// Draws the report's figures with the page's own modules, and the scene from the exported camera.
import {parseCamera} from "../../../assets/camera.mjs";
import {drawCharts} from "../../../assets/charts.mjs";
import {setBusy} from "../../../assets/dom.mjs";
import {fitTables} from "../../../assets/tables.mjs";

const {figures, camera, look} = JSON.parse(document.getElementById("figures").textContent);
const target = camera.length ? {camera: parseCamera(camera)} : {look};
setBusy(true);
fitTables(document);
drawCharts(figures, {target, includesOffscreen: true}).then(() => setBusy(false));
