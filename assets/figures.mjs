// Turns the server's figures into plotly's input.
import {measureText} from "./dom.mjs";

const MIN_TITLE_SCALE = 0.65;
const ARRAY_TYPES = {f4: Float32Array, f8: Float64Array};

/** Return a copy of `figure` with the theme's colours looked up, and sizes scaled for a projector. */
export function applyTheme(figure) {
  const style = getComputedStyle(document.documentElement);
  const zoom = Number(style.getPropertyValue("--zoom")) || 1;
  const copy = (value, key, parent) => {
    if (key === "meta") return structuredClone(value);
    if (Array.isArray(value)) return value.map((item) => copy(item, key, parent));
    if (value && typeof value === "object") return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, copy(item, name, key)]));
    if (/color|family/.test(key) && String(value).startsWith("var(--")) return style.getPropertyValue(value.slice(4, -1)).trim();
    const isScaled = key === "size" || (key === "width" && parent === "line") || parent === "margin";
    return isScaled && typeof value === "number" ? value * zoom : value;
  };
  return copy(figure);
}

/** Break in two, and if need be shrink, each axis title of a 2-D `layout` that is longer than its axis. */
export function fitAxisTitles(layout) {
  const {l, r, t, b} = layout.margin ?? {};
  for (const [title, length] of [[layout.xaxis?.title, layout.width - l - r], [layout.yaxis?.title, layout.height - t - b]]) {
    const font = {...layout.font, ...title?.font};
    if (!title?.text || !(measureText(title.text, font) > length)) continue;
    const words = title.text.split(" ");
    const splits = words.map((_, index) => [words.slice(0, index).join(" "), words.slice(index).join(" ")].filter(Boolean));
    const measureLines = (lines) => Math.max(...lines.map((line) => measureText(line, font)));
    const lines = splits.reduce((best, split) => (measureLines(split) < measureLines(best) ? split : best));
    title.text = lines.join("<br>");
    title.font = {...font, size: font.size * Math.min(Math.max(length / measureLines(lines), MIN_TITLE_SCALE), 1)};
  }
}

/** Return the numbers of a plain array, or of plotly's base64 form of a one-dimensional float array. */
export function decodeArray(values) {
  if (!(values?.dtype in ARRAY_TYPES)) return values;
  const bytes = Uint8Array.fromBase64?.(values.bdata) ?? Uint8Array.from(atob(values.bdata), (character) => character.charCodeAt(0));
  return new ARRAY_TYPES[values.dtype](bytes.buffer);
}

/**
 * Return the change that a click on a point sends, or undefined. The trace's `meta` has `changes`
 * (one for each point), `change` (for all), or `click` (a setting that gets the first custom datum).
 */
export function getMarkChange({meta, customdata}, index) {
  if (meta?.changes) return meta.changes[index];
  return meta?.change ?? (meta?.click && customdata ? {[meta.click]: customdata[index][0]} : undefined);
}
