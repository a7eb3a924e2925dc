// The address bar. Upload ids live in the tab's own storage, never in an address.
import {ROOT, addReplyListener, visitAddress} from "./connection.mjs";
import {isSliderChange} from "./controls.mjs";
import {tabStorage} from "./storage.mjs";

const SAME_GESTURE_MS = 1000; // further moves of one control within this time share a history entry
const WRITE_INTERVAL_MS = 320; // Safari allows only 100 history writes in 30 seconds

let previous = {};
let writeTime = 0;
let deferredWrite;
let timer;

const getAddress = () => location.pathname.slice(ROOT.length) + location.search;

/** Show the address that the browser is at. */
export function visitLocation() {
  const files = tabStorage.get("files") ?? {};
  const resumesFile = !history.state && !location.search && files.inUse;
  // Each history entry records its own upload, which the server switches back to if it still has it.
  const outdated = history.state?.upload !== files.upload && (history.state?.upload || false);
  visitAddress(getAddress(), {...files, outdated}, resumesFile ? [{data: "file"}] : []);
}

addEventListener("popstate", () => {
  clearTimeout(timer);
  previous = {};
  deferredWrite = undefined;
  visitLocation();
});

function getUploadInUse({address, files, data}) {
  if (files.outdated) return history.state?.upload;
  return data[0] === "file" && !address.includes("shared=") ? files.upload : "";
}

addReplyListener((reply, {changes, isVisit, isBackground}) => {
  const entry = {upload: getUploadInUse(reply)};
  tabStorage.set("files", {...reply.files, inUse: Boolean(entry.upload)});
  const now = performance.now();
  const change = changes.at(-1) ?? {};
  const gesture = change.drag ? "drag" : change.control;
  const isContinued = (change.drag || isSliderChange(change)) && gesture === previous.gesture && now - previous.time < SAME_GESTURE_MS;
  const write = (method) => {
    writeTime = performance.now();
    deferredWrite = undefined;
    history[method](entry, "", ROOT + reply.address);
  };
  clearTimeout(timer);
  if (!isContinued) deferredWrite?.();
  const isUnchanged = reply.address === getAddress() && entry.upload === (history.state?.upload ?? "");
  previous = {gesture: isUnchanged && !isContinued ? undefined : gesture, time: now};
  if (isContinued && now - writeTime < WRITE_INTERVAL_MS) {
    deferredWrite = () => write("replaceState");
    timer = setTimeout(deferredWrite, writeTime + WRITE_INTERVAL_MS - now);
  } else {
    write(isContinued || isVisit || isBackground || isUnchanged ? "replaceState" : "pushState");
  }
});
