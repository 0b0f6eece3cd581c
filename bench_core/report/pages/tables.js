// Sorting and downloading tables, and the index.

const byName = new Intl.Collator("en", { numeric: true }).compare;

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const each of heading.parentNode.cells) each.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";

  const isNumeric = heading.classList.contains("number");
  const cells = [...body.rows].map((row) => {
    const { textContent, dataset } = row.cells[heading.cellIndex];
    return { row, text: textContent, value: Number(dataset.value) };
  });
  const filled = cells.filter((cell) => cell.text);
  filled.sort((a, b) => sign * (isNumeric ? a.value - b.value : byName(a.text, b.text)));
  body.replaceChildren(...[...filled, ...cells.filter((cell) => !cell.text)].map((cell) => cell.row));
}

for (const table of document.querySelectorAll(".table")) {
  table.addEventListener("click", async ({ target }) => {
    const heading = target.closest("thead th");
    const form = target.dataset.form;
    if (heading) sortBy(heading);
    if (form) {
      const files = await unpacked(table.dataset.files);
      save(URL.createObjectURL(new Blob([files[form]])), files.title, form);
    }
  });
}

document.querySelector("nav select")?.addEventListener("change", ({ target }) => {
  if (target.value) location.assign(`#${target.value}`);
  document.getElementById(target.value)?.scrollIntoView();
  target.value = "";
});
