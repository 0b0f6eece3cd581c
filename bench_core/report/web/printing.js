// Before printing, the page takes the paper's width, so that tables and figures can be fitted to it.

function isPrinting() {
  return document.documentElement.classList.contains("printing");
}

let folded = [];

addEventListener("beforeprint", () => {
  document.documentElement.classList.add("printing");
  folded = [...document.querySelectorAll("details:not([open], nav *)")];
  for (const each of folded) each.open = true;
  const tables = [...document.querySelectorAll(".scroll table")];
  const shares = tables.map((table) => (0.98 * table.parentNode.clientWidth) / table.offsetWidth);
  tables.forEach((table, place) => (table.style.zoom = shares[place] < 0.98 ? shares[place] : ""));
});

addEventListener("afterprint", () => {
  document.documentElement.classList.remove("printing");
  for (const each of folded) each.open = false;
  for (const table of document.querySelectorAll(".scroll table")) table.style.zoom = "";
});
