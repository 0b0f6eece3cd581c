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

// A file's rows in the given order. In LaTeX a long table is cut into parts.
const REORDERED = {
  csv(text, order) {
    const [header, ...rows] = text.match(/(?:"[^"]*"|[^"\n])*\n/g);
    return header + order.map((row) => rows[row]).join("");
  },
  tex(text, order) {
    const bodies = /(?<=\\midrule\n)[^]*?(?=\\bottomrule)/g;
    const rows = text.match(bodies).join("").split("\n");
    let written = 0;
    const next = () => rows[order[written++]];
    return text.replace(bodies, (body) => body.replace(/^.+$/gm, next));
  },
};

for (const table of document.querySelectorAll(".table")) {
  const asWritten = new Map([...table.querySelectorAll("tbody tr")].map((row, place) => [row, place]));
  table.addEventListener("click", async ({ target }) => {
    const heading = target.closest("thead th");
    const form = target.dataset.form;
    if (heading) sortBy(heading);
    if (form) {
      const files = await unpacked(table.dataset.files);
      const order = [...table.querySelectorAll("tbody tr")].map((row) => asWritten.get(row));
      save(URL.createObjectURL(new Blob([REORDERED[form](files[form], order)])), files.title, form);
    }
  });
}

for (const menu of document.querySelectorAll("nav details")) {
  addEventListener("click", ({ target }) => {
    if (!menu.querySelector("summary").contains(target)) menu.open = false;
  });
  menu.addEventListener("keydown", (event) => {
    const stops = [...menu.querySelectorAll("summary, a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      menu.open = true;
      stops[stops.indexOf(document.activeElement) + step]?.focus();
    } else if (event.key === "Escape") {
      menu.open = false;
      stops[0].focus();
    }
  });
}
