// Error handling for transfers, which run beside the page's requests.
import {getPendingRequest} from "./connection.mjs";
import {setBusy} from "./dom.mjs";
import {hideProgress, showNotice} from "./notices.mjs";

function describeError(error) {
  if (error.name === "AbortError") return ["Cancelled.", "note"];
  return [error instanceof TypeError ? "The server cannot be reached. Try again in a moment." : error.message, "error"];
}

/** Run the async `task` with the page marked busy, and show its error if it throws. */
export async function runTask(task) {
  setBusy(true);
  try {
    await task();
  } catch (error) {
    showNotice(...describeError(error));
  }
  if (getPendingRequest() && !getPendingRequest().isBackground) return;
  hideProgress();
  setBusy(false);
}
