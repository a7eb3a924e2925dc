// Exports that the server writes: `data-do="export:KIND"`.
import {registerAction} from "./actions.mjs";
import {getCameraList} from "./camera.mjs";
import {getScenePlot} from "./charts.mjs";
import {PROGRESS_INTERVAL_MS, ROOT, cancelJob, createJobId, fetchProgress, getState} from "./connection.mjs";
import {createElement} from "./dom.mjs";
import {showNotice, showProgress} from "./notices.mjs";
import {runTask} from "./tasks.mjs";

const URL_LIFETIME_MS = 60000;
const PREPARING = "Preparing the download";

/** Have the browser save `url` as the file `name`. */
export function saveFile(url, name) {
  createElement("a", {href: url, download: name}).click();
}

async function postExport(kind) {
  const job = createJobId();
  const controller = new AbortController();
  const cancel = () => {
    controller.abort();
    cancelJob(job);
  };
  let isFinished = false;
  const timer = setInterval(async () => {
    const {text, fraction} = await fetchProgress(job, PREPARING);
    if (!isFinished) showProgress(text, fraction, cancel);
  }, PROGRESS_INTERVAL_MS);
  showProgress(PREPARING, undefined, cancel);
  const body = JSON.stringify({...getState(), kind, job, camera: getCameraList(getScenePlot())});
  try {
    return await fetch(`${ROOT}export`, {method: "POST", headers: {"Content-Type": "application/json"}, body, signal: controller.signal});
  } finally {
    isFinished = true;
    clearInterval(timer);
  }
}

async function downloadExport(kind) {
  const response = await postExport(kind);
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? "The server could not make that file.");
  const url = URL.createObjectURL(await response.blob());
  saveFile(url, response.headers.get("Content-Disposition").match(/filename="?([^";]+)/)[1]);
  setTimeout(() => URL.revokeObjectURL(url), URL_LIFETIME_MS);
  showNotice(decodeURIComponent(response.headers.get("X-Message") ?? ""));
}

registerAction("export", (kind) => runTask(() => downloadExport(kind)));
