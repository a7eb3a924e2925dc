// "Copy link": the address of what is on screen, with the camera.
import {registerAction} from "./actions.mjs";
import {getCameraList} from "./camera.mjs";
import {getScenePlot} from "./charts.mjs";
import {ROOT, getReply, sendChange} from "./connection.mjs";
import {createElement} from "./dom.mjs";
import {showNotice} from "./notices.mjs";
import {addRenderListener} from "./page.mjs";

const MAX_QR_LENGTH = 900;

function getLinkAddress() {
  const [path, query] = getReply().link.split("?");
  const parameters = query ? query.split("&").filter((parameter) => !parameter.startsWith("camera=")) : [];
  const camera = getCameraList(getScenePlot());
  if (camera) parameters.push(`camera=${camera}`);
  return parameters.length ? `${path}?${parameters.join("&")}` : path;
}

/** Return the address at which other devices reach the site, or else the page's own. */
export const getPublicUrl = () => document.getElementById("public")?.textContent ?? location.origin + ROOT;

const getQrSource = (address) => `${ROOT}qr.svg?${new URLSearchParams({base: getPublicUrl(), address})}`;

async function copyLink() {
  if (getReply().link === null) return sendChange({offer_share: true});
  const address = getLinkAddress();
  const box = createElement("input", {id: "link", value: getPublicUrl() + address, readOnly: true, ariaLabel: "Link"});
  const hasQrCode = document.getElementById("public") && box.value.length < MAX_QR_LENGTH;
  const images = hasQrCode ? [createElement("img", {alt: "QR code of the link", src: getQrSource(address)})] : [];
  showNotice("Copy this link:", "note", box, ...images);
  const label = box.parentNode.firstChild;
  box.select();
  // The clipboard API exists only on https and localhost; plain http has only the older command.
  const isCopied = await (navigator.clipboard?.writeText(box.value).then(() => true, () => false) ?? document.execCommand("copy"));
  const isLocal = /^(localhost|127\.|\[::1])/.test(new URL(getPublicUrl()).hostname);
  const warning = isLocal ? "It works only on this computer; for a class, start Orthofit with --host 0.0.0.0. " : "";
  label.data = `${isCopied ? "Link copied." : "Copy this link."} ${warning}`;
}

registerAction("link", copyLink);

/** Offer the computer's other network addresses, in case the class is not on the default route's. */
async function showAddresses() {
  const label = document.getElementById("public");
  const {urls = []} = await fetch(`${ROOT}addresses`).then((response) => response.json()).catch(() => ({}));
  if (urls.length < 2 || document.getElementById("addresses")) return;
  const menu = createElement("select", {id: "addresses"}, ...urls.map((url) => new Option(url, url, false, url === label.textContent)));
  menu.onchange = () => {
    label.textContent = menu.value;
    Object.assign(label.previousElementSibling, {src: getQrSource(""), alt: `QR code for ${menu.value}`});
    document.dispatchEvent(new Event("publicurlchange"));
  };
  label.after(createElement("label", {className: "aside"}, "If that does not open, try another network: ", menu));
}

document.addEventListener("click", ({target}) => target.closest("#join > summary") && document.getElementById("public") && showAddresses());

addRenderListener((reply, {changes, isBackground}) => {
  if (changes.some((change) => change.share)) return copyLink();
  // An open link box follows the page.
  const box = document.getElementById("link");
  if (!box || isBackground) return;
  if (reply.link === null) return showNotice("");
  const address = getLinkAddress();
  box.value = getPublicUrl() + address;
  box.parentNode.firstChild.data = "Copy this link. ";
  box.parentNode.querySelector("img")?.setAttribute("src", getQrSource(address));
});
