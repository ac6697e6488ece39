"use strict";

const search = document.getElementById("search");

function plain(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").replace(/’/g, "'").replace(/_/g, " ").toLowerCase().trim();
}

function startList(table) {
  const body = table.tBodies[0];
  const entries = [...body.rows].map((row) => ({
    row,
    word: plain(row.querySelector("a").textContent),
    hints: plain(row.querySelector(".hints").textContent),
  }));

  // The word itself, then words that start with it or hold it, then those that have it as a neighbour.
  function filter() {
    const query = plain(search.value);
    const distance = ({ word, hints }) =>
      [word === query, word.startsWith(query), word.includes(query), hints.includes(query)].indexOf(true);
    const found = entries.filter((entry) => distance(entry) >= 0).sort((a, b) => distance(a) - distance(b));
    body.replaceChildren(...found.map((entry) => entry.row));
    document.getElementById("found").textContent = found.length
      ? `${found.length.toLocaleString("en")} word${found.length > 1 ? "s" : ""}`
      : "No such word has a page. If the corpus has it, build the site with --word.";
  }

  function move(event) {
    const row = event.target.closest("tr");
    const next = event.key === "ArrowDown" ? (row ? row.nextElementSibling : body.rows[0]) : row?.previousElementSibling;
    if (event.key === "ArrowDown" || (event.key === "ArrowUp" && row)) {
      event.preventDefault();
      (next?.querySelector("a") ?? search).focus();
    }
  }

  search.addEventListener("input", filter);
  search.addEventListener("keydown", move);
  body.addEventListener("keydown", move);
  search.form.addEventListener("submit", (event) => {
    event.preventDefault();
    body.querySelector("a")?.click();
  });
  search.value ||= new URLSearchParams(location.search).get("q") ?? "";
  if (search.value) {
    filter();
    search.focus();
  }
}

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function startMap(map) {
  const dots = [...map.children].sort((a, b) => a.getBBox().x - b.getBBox().x);
  let chosen = null;

  function choose(dot) {
    chosen?.classList.remove("chosen");
    chosen = dot;
    dot.classList.add("chosen");
    const { left, text, right, about } = dot.dataset;
    const line = Object.assign(element("span", left, element("mark", text), right), { dir: "auto" });
    document.getElementById("reading").replaceChildren(line, " ", element("cite", about));
  }

  // The nearest dot, since a finger seldom hits one.
  function point(event) {
    const distances = dots.map((dot) => {
      const box = dot.getBoundingClientRect();
      return Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY);
    });
    const nearest = dots[distances.indexOf(Math.min(...distances))];
    if (nearest !== chosen) choose(nearest);
  }

  map.addEventListener("pointermove", point);
  map.addEventListener("pointerdown", point);
  map.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (step && !event.altKey) {
      event.preventDefault();
      choose(dots.at(chosen ? (dots.indexOf(chosen) + step) % dots.length : 0));
    }
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.select();
  }
});
for (const [id, start] of [["words", startList], ["map", startMap]]) {
  if (document.getElementById(id)) start(document.getElementById(id));
}
