// A tab's membership of a live class: its credentials, its forms, and polling for changes.
import {registerAction} from "./actions.mjs";
import {ROOT, addReplyListener, addRequestHook, getPendingRequest, getReply, sendChange} from "./connection.mjs";
import {saveFile} from "./downloads.mjs";
import {getPublicUrl} from "./links.mjs";
import {showNotice} from "./notices.mjs";
import {browserStorage, tabStorage} from "./storage.mjs";

const RETRY_INTERVAL_MS = 1000;
const POLL_TIMEOUT_MS = 5000;
const FORM_ACTIONS = {"class-measurements": "collect", "class-row": "submit_row"};

const linkedCode = new URLSearchParams(location.search).get("class");
const tabToken = createToken();
let pollTimer;
let isPolling = false;

function createToken() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Return the server's `TabState` with `role` and `version`, or nothing outside a class. */
const getMembership = () => (getReply() ? getReply().classroom : tabStorage.get("classroom"));

const sendGesture = (action, values = {}) => sendChange({classroom: {action, ...values}});

const refreshPage = () => sendChange({classroom: {action: "refresh"}, background: true});

/**
 * A browser is one student, however many tabs it opens, so it has one vote. The teacher's browser
 * is the exception: each of its other tabs is a student of its own, for rehearsal.
 */
function getJoinToken(typedCode) {
  const code = typedCode.toUpperCase().replace(/[^A-Z0-9]/g, "");
  if (getMembership()?.code === code) return getMembership().token;
  if (browserStorage.get("teaching")?.code === code) return tabToken;
  if (!browserStorage.get("studentToken")) browserStorage.set("studentToken", createToken());
  return browserStorage.get("studentToken");
}

const createJoinChange = (code, token = getJoinToken(code)) => ({classroom: {action: "join", values: [code.slice(0, 100)], token}});

function postCredentials(path, options) {
  const {code, token} = getMembership();
  return fetch(`${ROOT}class/${path}`, {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify({code, token}), ...options});
}

async function pollStatus() {
  if (isPolling || !getReply()?.classroom) return;
  clearTimeout(pollTimer);
  isPolling = true;
  const reply = getReply();
  const status = await postCredentials("status", {signal: AbortSignal.timeout?.(POLL_TIMEOUT_MS)})
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);
  isPolling = false;
  document.getElementById("classroom")?.classList.toggle("offline", !status);
  // A reply that is due, or that has arrived meanwhile, brings a version of its own.
  if (status && reply === getReply() && !getPendingRequest() && status.version !== reply.classroom.version) refreshPage();
  pollTimer = setTimeout(pollStatus, status?.interval_ms ?? RETRY_INTERVAL_MS);
}

function storeMembership(membership) {
  const previous = tabStorage.get("classroom");
  tabStorage.set("classroom", membership ?? undefined);
  if (membership?.role === "teacher") browserStorage.set("teaching", {code: membership.code, token: membership.token});
  else if (!membership && previous?.role === "teacher") browserStorage.set("teaching", undefined);
  if (membership) document.documentElement.dataset.classRole = membership.role;
  else delete document.documentElement.dataset.classRole;
  if (membership && membership.token !== previous?.token) document.getElementById("join")?.removeAttribute("open");
}

addRequestHook((request) => {
  request.classroom = {
    ...getMembership(),
    site_url: getPublicUrl(),
    is_site_public: Boolean(document.getElementById("public")),
    resumable_code: browserStorage.get("teaching")?.code ?? "",
  };
  if (linkedCode && !getReply()) request.changes.unshift(createJoinChange(linkedCode));
});

addReplyListener(({classroom}, {changes}) => {
  const teaching = browserStorage.get("teaching");
  if (!classroom && teaching && changes.some((change) => change.classroom?.token === teaching.token)) browserStorage.set("teaching", undefined);
  storeMembership(classroom);
  if (!classroom) {
    clearTimeout(pollTimer);
    pollTimer = undefined;
  } else {
    pollTimer ??= setTimeout(pollStatus, RETRY_INTERVAL_MS * Math.random());
  }
});

document.addEventListener("visibilitychange", () => document.hidden || pollStatus());
document.addEventListener("publicurlchange", () => getMembership() && refreshPage());
document.addEventListener("click", ({target}) => target.closest("#start-class") && sendGesture("start", {token: createToken()}));

document.addEventListener("submit", (event) => {
  const {id} = event.target;
  if (!id.startsWith("class-")) return;
  event.preventDefault();
  const values = Array.from(event.target.querySelectorAll("input"), (input) => input.value);
  if (id === "class-join-form") {
    if (values[0].trim()) sendChange(createJoinChange(values[0]));
  } else {
    sendGesture(FORM_ACTIONS[id.replace(/-\d+$/, "")], {values, nonce: createToken()});
  }
});

registerAction("class-resume", () => {
  const teaching = browserStorage.get("teaching");
  sendChange(teaching ? createJoinChange(teaching.code, teaching.token) : {});
});

registerAction("class-download", async () => {
  const response = await postCredentials("data").catch(() => undefined);
  if (response?.ok) saveFile(URL.createObjectURL(await response.blob()), "class_data.csv");
  else showNotice("The class's data could not be downloaded. Try again.", "error");
});
