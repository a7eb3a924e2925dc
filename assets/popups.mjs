// The header's pop-ups and the notice close on Escape. Pop-ups also close on a click elsewhere.
import {showNotice} from "./notices.mjs";

function closePopups(except) {
  for (const popup of document.querySelectorAll(".popup[open]")) popup.open = popup === except;
}

document.addEventListener("click", ({target}) => closePopups(target.closest("[data-do]") ? null : target.closest(".popup")));

addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  closePopups();
  showNotice("");
});
