// Puts the server's HTML into the page. Nodes that stay are patched rather than replaced, so that
// focus, scroll positions and drawn charts survive an update.
import {releasePlot} from "./charts.mjs";
import {createElement} from "./dom.mjs";
import {fitTables} from "./tables.mjs";

const CHART_ATTRIBUTES = ["tabindex", "data-sketch"]; // set by charts.mjs
const contents = new WeakMap(); // slot -> its last HTML

function removeNode(node) {
  node.querySelectorAll?.(".js-plotly-plot").forEach(releasePlot);
  node.remove();
}

function patchNode(node, source) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== source.data) node.data = source.data;
    return;
  }
  const {value} = source;
  const isChart = source.classList.contains("chart");
  for (const name of node.getAttributeNames()) {
    if (!source.hasAttribute(name) && !(isChart && CHART_ATTRIBUTES.includes(name))) node.removeAttribute(name);
  }
  for (const {name, value: text} of source.attributes) if (node.getAttribute(name) !== text) node.setAttribute(name, text);
  if (!isChart) patchChildren(node, source);
  // An edited field no longer follows its attributes. Forms keep what is typed; the editor's cells do not.
  if (source.dataset?.input && (node !== document.activeElement || node.type !== "text")) node.value = value;
}

function patchChildren(parent, source) {
  const sources = [...source.childNodes];
  const remainingIds = new Set(sources.map((node) => node.id).filter(Boolean));
  let node = parent.firstChild;
  const removeCurrent = () => {
    const removed = node;
    node = node.nextSibling;
    removeNode(removed);
  };
  for (const next of sources) {
    const match = next.id && [...parent.children].find((child) => child.id === next.id);
    while (node && (match ? node !== match : node.id && !remainingIds.has(node.id))) removeCurrent();
    if (node?.nodeName === next.nodeName && node.id === next.id) {
      patchNode(node, next);
      node = node.nextSibling;
    } else {
      parent.insertBefore(next, node);
    }
    remainingIds.delete(next.id);
  }
  while (node) removeCurrent();
}

/** Make the element `id`, if there is one, hold `html`, which must come from the server's renderer. */
export function fillSlot(id, html) {
  const slot = document.getElementById(id);
  if (!slot || contents.get(slot) === html) return;
  contents.set(slot, html);
  patchChildren(slot, createElement("template", {innerHTML: html}).content);
  fitTables(slot);
}
