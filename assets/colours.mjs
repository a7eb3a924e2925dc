// CSS colours and colour scales as packed RGBA values, for WebGL.
import {createElement} from "./dom.mjs";

const PALETTE_SIZE = 256;

const context = createElement("canvas", {width: PALETTE_SIZE, height: 1}).getContext("2d", {willReadFrequently: true});
const palettes = new Map();

/** Return the colours along a scale of `[position, colour]` stops. */
function getPalette(stops) {
  const key = String(stops);
  if (!palettes.has(key)) {
    const gradient = context.createLinearGradient(0, 0, PALETTE_SIZE, 0);
    for (const [position, colour] of stops) gradient.addColorStop(position, colour);
    context.fillStyle = gradient;
    context.clearRect(0, 0, PALETTE_SIZE, 1);
    context.fillRect(0, 0, PALETTE_SIZE, 1);
    palettes.set(key, new Uint32Array(context.getImageData(0, 0, PALETTE_SIZE, 1).data.buffer));
  }
  return palettes.get(key);
}

/** Return a CSS colour as its bytes red, green, blue and alpha, from the least significant. */
export function packColour(colour) {
  if (!/^#[\da-f]{6}$/i.test(colour)) return getPalette([[0, colour]])[0];
  const rgb = Number.parseInt(colour.slice(1), 16);
  return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16) | 0xff000000;
}

/** Return a map of each point index to its packed colour, for a plotly `marker`. */
export function createColourReader({color, colorscale, cmin, cmax}) {
  if (typeof color === "string") {
    const packed = packColour(color);
    return () => packed;
  }
  if (typeof color[0] === "string") return (index) => packColour(color[index]);
  const palette = getPalette(colorscale);
  return (index) => palette[Math.round((PALETTE_SIZE - 1) * Math.min(Math.max((color[index] - cmin) / (cmax - cmin) || 0, 0), 1))];
}
