// Starts the page. Every module in this directory is loaded, and this one runs last.
import {handleEdit} from "./controls.mjs";
import {visitLocation} from "./history.mjs";

visitLocation();
// Dash looks clientside callbacks up in this object.
window.dash_clientside = {...window.dash_clientside, orthofit: Object.freeze({handleEdit})};
export const renderer = new DashRenderer();
