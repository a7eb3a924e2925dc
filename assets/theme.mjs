// The light or dark theme: the user's choice, or else the system's.
import {registerAction} from "./actions.mjs";
import {redrawCharts} from "./charts.mjs";
import {browserStorage} from "./storage.mjs";

const {classList} = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  classList.toggle("dark", browserStorage.get("dark") ?? prefersDark.matches);
  redrawCharts();
}

applyTheme();
prefersDark.addEventListener("change", applyTheme);
registerAction("theme", () => {
  browserStorage.set("dark", !classList.contains("dark"));
  applyTheme();
});
