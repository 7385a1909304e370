// A click on a heading sorts by it. Scores start with the best, and blanks always come last.
document.addEventListener("click", ({ target }) => {
  const heading = target.closest(".sortable thead tr:last-child th");
  if (!heading) return;
  const numeric = heading.classList.contains("number");
  const lowFirst = !numeric || /^(Rank|Time)/.test(heading.textContent);
  const before = heading.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : lowFirst;
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const sign = ascending ? 1 : -1;
  const value = (cell) => parseFloat(cell.dataset.value ?? cell.textContent);
  const compare = (one, other) => {
    if (!numeric) return sign * one.textContent.localeCompare(other.textContent, "en", { numeric: true });
    const [first, second] = [value(one), value(other)];
    if (isNaN(first) && isNaN(second)) return 0;
    if (isNaN(first)) return 1;
    if (isNaN(second)) return -1;
    return sign * (first - second);
  };
  const cell = (row) => row.cells[heading.cellIndex];
  for (const body of heading.closest("table").tBodies) {
    // A row of headings stays at the top of its block.
    const rows = [...body.rows].filter((row) => !row.querySelector("th"));
    body.append(...rows.sort((one, other) => compare(cell(one), cell(other))));
  }
});
