// Tables never scroll sideways. One that is too wide tightens, wraps its cells, shrinks, or else stacks each row.

const LAYOUTS = ["", "tight", "wrapped", "small", "stacked"];
const fittedWidths = new WeakMap();

function fitTable(container) {
  if (!container.clientWidth) return;
  for (const layout of LAYOUTS) {
    container.dataset.layout = layout;
    if (layout === "stacked" || container.scrollWidth <= container.clientWidth) break;
  }
  fittedWidths.set(container, container.offsetWidth);
  if (container.dataset.layout !== "stacked") return;
  const [header, ...rows] = container.firstChild.rows;
  for (const row of rows) for (const cell of row.cells) cell.dataset.label = header.cells[cell.cellIndex]?.textContent ?? "";
}

const observer = new ResizeObserver((entries) => {
  for (const {target} of entries) {
    if (!target.isConnected) observer.unobserve(target);
    // In the next frame, since a change of size inside this callback is reported as an error.
    else if (target.offsetWidth !== fittedWidths.get(target)) requestAnimationFrame(() => fitTable(target));
  }
});

/** Choose a layout for each table in `root`, now and whenever its width changes. */
export function fitTables(root) {
  for (const container of root.querySelectorAll(".grid")) {
    fitTable(container);
    observer.observe(container);
  }
}
