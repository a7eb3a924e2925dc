// Requests to the page's one callback, one at a time. Changes made meanwhile are merged, so a
// dragged slider never queues up and its last value wins.
import {createElement, setBusy} from "./dom.mjs";
import {hideProgress, showNotice, showProgress} from "./notices.mjs";

export const ROOT = document.documentElement.dataset.root;

const PROGRESS_DELAY_MS = 700; // after this, a request shows progress and a newer one may replace it
export const PROGRESS_INTERVAL_MS = 400;
const RETRY_INTERVAL_MS = 1000;
const UNREACHABLE = "The server cannot be reached. The page will catch up as soon as it is back.";
const CALLBACK = {output: "reply.data", outputs: {id: "reply", property: "data"}, changedPropIds: ["request.data"]};

const replyListeners = [];
const failureListeners = [];
const requestHooks = [];
let state = {};
let lastReply;
let queue = [];
let pending;
let timer;

/** Return `{address, files}`, which is all that the server needs to rebuild the page. */
export const getState = () => state;

/** Return the last successful reply, or undefined before the first. */
export const getReply = () => lastReply;

/** Return the request that awaits its reply, as `{changes, isOverdue, isBackground}`, or undefined. */
export const getPendingRequest = () => pending;

/** Call `listener(reply, {changes, isVisit, isBackground})` for each successful reply, before it is rendered. */
export function addReplyListener(listener) {
  replyListeners.push(listener);
}

/** Call `listener({failure})` when a request fails. The message is empty if the user cancelled it. */
export function addFailureListener(listener) {
  failureListeners.push(listener);
}

/** Call `hook(request)` before each request is sent. It may add fields or changes. */
export function addRequestHook(hook) {
  requestHooks.push(hook);
}

/**
 * Send a change: new values of settings, or `{control, value}`. An empty one refreshes the page.
 * A queued change is replaced by the next of the same control, or if both have `drag: true`.
 * One with `background: true` does not mark the page busy, show progress or close a notice.
 */
export function sendChange(change) {
  const last = queue.at(-1);
  if (last && (change.control ? last.control === change.control : change.drag && last.drag)) queue.pop();
  queue.push(change);
  if (!change.background) setBusy(true);
  if (!pending || pending.isOverdue) sendRequest();
}

/** Show `address` (such as "lines?example=assays") in place of the current history entry. */
export function visitAddress(address, files = state.files, changes = []) {
  state = {address, files};
  queue = [...changes];
  sendRequest(true);
}

export const createJobId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Return `{text, fraction}` for the progress bar of `job`, with `text` unless the job is queued. */
export async function fetchProgress(job, text) {
  const {done, queued} = await fetch(`${ROOT}progress/${job}`, {cache: "no-store"}).then((response) => response.json()).catch(() => ({}));
  return {text: queued ? "Waiting for other jobs" : text, fraction: done};
}

/** Ask the server to stop `job`. */
export function cancelJob(job) {
  fetch(`${ROOT}cancel/${job}`, {method: "POST"}).catch(() => {});
}

async function sendRequest(isVisit = false) {
  // Changes that got no reply are sent again, since the address does not yet reflect them.
  const changes = [...(isVisit ? [] : (pending?.changes ?? [])), ...queue];
  const job = createJobId();
  const request = {...state, job, cancel: pending?.job, changes: changes.map(({drag: _drag, background: _background, ...change}) => change)};
  const isBackground = !isVisit && changes.every((change) => change.background);
  const current = {job, changes, isVisit, isBackground, controller: new AbortController()};
  pending?.controller.abort();
  pending = current;
  queue = [];
  for (const hook of requestHooks) hook(request);
  // Posted directly: Dash's renderer would delay both the request and its reply by tens of ms.
  const body = JSON.stringify({...CALLBACK, inputs: [{id: "request", property: "data", value: request}]});
  const options = {method: "POST", headers: {"Content-Type": "application/json"}, body, signal: current.controller.signal};
  const outcome = fetch(`${ROOT}_dash-update-component`, options).then(readReply).catch(() => undefined);
  if (!isBackground) setBusy(true);
  scheduleTask(pollProgress, PROGRESS_DELAY_MS);
  const reply = await outcome;
  if (pending !== current) return;
  if (reply) finishRequest(reply);
  else retryWhenReachable(current);
}

async function readReply(response) {
  if (response.ok) return (await response.json()).response.reply.data;
  return response.status < 500 ? {failure: `The server refused the request (${response.status}). Reload the page.`} : undefined;
}

function scheduleTask(task, delay) {
  clearTimeout(timer);
  timer = setTimeout(task, delay);
}

async function pollProgress() {
  const current = pending;
  const isReading = current.changes.some((change) => change.offer || change.read);
  current.isOverdue = true;
  if (queue.length && !isReading) return sendRequest();
  if (current.isBackground) return;
  const {text, fraction} = await fetchProgress(current.job, isReading ? "Reading the file" : "Working");
  if (pending !== current || current.isLost) return;
  showProgress(text, fraction, cancelRequest);
  scheduleTask(pollProgress, PROGRESS_INTERVAL_MS);
}

function cancelRequest() {
  const {job, controller, changes, isVisit} = pending;
  controller.abort();
  cancelJob(job);
  queue = [];
  finishRequest({failure: ""});
  const retry = () => {
    showNotice("");
    queue.push(...changes);
    sendRequest(isVisit);
  };
  const canRetry = !changes.some((change) => change.offer);
  showNotice("Cancelled.", "note", ...(canRetry ? [createElement("button", {onclick: retry}, "Try again")] : []));
}

function retryWhenReachable(current) {
  Object.assign(current, {isLost: true, isOverdue: true});
  hideProgress();
  showNotice(UNREACHABLE, "error");
  scheduleTask(async function checkHealth() {
    const isBack = await fetch(`${ROOT}health`, {cache: "no-store"}).then((response) => response.ok, () => false);
    if (pending !== current) return;
    if (isBack) sendRequest();
    else scheduleTask(checkHealth, RETRY_INTERVAL_MS);
  }, RETRY_INTERVAL_MS);
}

function finishRequest(reply) {
  const {changes, isVisit, isBackground} = pending;
  pending = undefined;
  clearTimeout(timer);
  if (!isBackground) hideProgress();
  const hasFailed = "failure" in reply;
  if (!hasFailed) {
    state = {address: reply.address, files: reply.files};
    lastReply = reply;
    const error = document.querySelector("#notice .error");
    if (error && (!isBackground || error.textContent.startsWith(UNREACHABLE))) showNotice("");
  }
  if (queue.length) sendRequest();
  for (const listener of hasFailed ? failureListeners : replyListeners) listener(reply, {changes, isVisit, isBackground});
}
