// Saves lines, figures and the plot as files.

function save(ending, type, content) {
  const word = document.querySelector("h1").textContent.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-");
  const href = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href, download: `${word}-${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// As support/sheets.py writes: an apostrophe keeps text from being a formula, and the mark tells Excel it is UTF-8.
function saveSheet(name, rows) {
  const cell = (value) => {
    const text = typeof value === "string" && /^\s*[=+\-@"]/.test(value) ? `'${value}` : String(value);
    return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  save(`${name}.csv`, "text/csv", `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`);
}

start("save-figures", (button) => button.addEventListener("click", () => saveSheet("shares", embedded("figures"))));

start("save-plot", (button) =>
  button.addEventListener("click", () => {
    const plot = byId("plot").cloneNode(true);
    const { width, height } = byId("plot").viewBox.baseVal;
    const paper = document.createElementNS(plot.namespaceURI, "rect");
    for (const [name, value] of Object.entries({ width, height })) {
      for (const part of [plot, paper]) part.setAttribute(name, value);
    }
    paper.setAttribute("fill", "#fff");
    plot.prepend(paper);
    plot.setAttribute("color", "#222");
    save("shares.svg", "image/svg+xml", new XMLSerializer().serializeToString(plot));
  }),
);
