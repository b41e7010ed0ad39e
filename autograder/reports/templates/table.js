// Search and sorting for the table that the macro `class_table` renders.
{
  const table = document.querySelector("#class");
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const searchInput = document.querySelector("#search");
  const rows = [...body.rows];
  const letterSubstitutes = JSON.parse(table.dataset.letterSubstitutes);
  const collator = new Intl.Collator(undefined, { numeric: true });
  const TEXT_COLUMN_COUNT = 2;

  // The counterpart of `normalize_text`, which made each row's `data-search`.
  const normalizeText = (text) =>
    text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/ß/g, "ss")
      .replace(/ς/g, "σ").replace(/./gu, (letter) => letterSubstitutes[letter] ?? letter);

  const renderRows = () => {
    const words = normalizeText(searchInput.value).split(/[\s,]+/).filter(Boolean);
    const matches = rows.filter((row) => words.every((word) => row.dataset.search.includes(word)));
    body.replaceChildren();
    body.append(...matches);
    document.querySelector("#match-count").textContent =
      words.length ? `${matches.length} of ${rows.length} students` : "";
  };

  const sortRows = (heading, columnIndex) => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const keys = new Map(rows.map((row) => [row, row.cells[columnIndex].textContent]));
    const compareKeys = columnIndex < TEXT_COLUMN_COUNT
      ? collator.compare
      : (first, second) => (first || -1) - (second || -1);
    rows.sort((first, second) => sign * compareKeys(keys.get(first), keys.get(second)));
    renderRows();
  };

  searchInput.addEventListener("input", renderRows);
  headings.forEach((heading, columnIndex) =>
    heading.addEventListener("click", () => sortRows(heading, columnIndex)));
}
