// Files that are chosen, dropped or pasted.
import {registerAction} from "./actions.mjs";
import {ROOT, sendChange} from "./connection.mjs";
import {createElement} from "./dom.mjs";
import {showNotice, showProgress} from "./notices.mjs";
import {runTask} from "./tasks.mjs";

const MAX_BYTES = Number(document.documentElement.dataset.limit);
const INTERRUPTED = "The upload was interrupted, and nothing has changed. Check the connection, and that the server's disk has room, then try again.";

let activeUpload;

const formatMegabytes = (bytes) => `${Math.round(bytes / 1e6).toLocaleString("en")} MB`;

/** Send `file` as it is, and return its id. This uses XMLHttpRequest, since fetch has no upload progress. */
function uploadFile(file) {
  if (file.size > MAX_BYTES) {
    throw new Error(`"${file.name}" is ${formatMegabytes(file.size)}, and the limit is ${formatMegabytes(MAX_BYTES)}. Save fewer rows or columns.`);
  }
  if (activeUpload) Object.assign(activeUpload, {onabort: null}).abort();
  const request = new XMLHttpRequest();
  activeUpload = request;
  return new Promise((resolve, reject) => {
    request.open("POST", `${ROOT}upload`);
    request.setRequestHeader("X-File-Name", encodeURIComponent(file.name.toWellFormed?.() ?? file.name));
    request.responseType = "json";
    request.upload.onprogress = ({loaded, total}) => showProgress(`Uploading ${file.name}`, loaded / total, loaded < total ? () => request.abort() : undefined);
    request.onabort = () => reject(new DOMException("The upload was cancelled.", "AbortError"));
    request.onerror = () => reject(new Error(INTERRUPTED));
    request.onload = () => {
      if (request.response?.id) resolve(request.response.id);
      else reject(new Error(request.response?.error ?? `The server refused the file (${request.status}). It may be too large for it.`));
    };
    request.send(file);
  });
}

/** Upload `file`, and send its id as the change `key`. */
function openFile(file, key = "offer") {
  if (!file) return;
  showNotice("");
  runTask(async () => sendChange({[key]: await uploadFile(file)}));
}

registerAction("choose", () => document.getElementById("file").click());
registerAction("predict", () => createElement("input", {type: "file", onchange: ({target}) => openFile(target.files[0], "second")}).click());

document.addEventListener("change", ({target}) => {
  if (target.id !== "file") return;
  openFile(target.files[0]);
  target.value = "";
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") openFile(event.dataTransfer.files[0]);
  });
}

document.addEventListener("paste", (event) => {
  // Spreadsheets put a picture of the cells on the clipboard too, so text comes first.
  const text = event.clipboardData.getData("text/plain");
  const hasCells = /[\r\n]./s.test(text.trim());
  if (!hasCells && (text || !event.clipboardData.files.length)) return;
  event.preventDefault();
  openFile(hasCells ? new File([text], "Pasted cells") : event.clipboardData.files[0]);
});
