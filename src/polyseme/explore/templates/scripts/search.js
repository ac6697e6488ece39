// The search box, and the list of words that it filters.

const search = byId("search");

function plain(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").replace(/’/g, "'").replace(/_/g, " ").toLowerCase().trim();
}

// Damerau-Levenshtein distance, without further edits to a swapped pair.
function editDistance(one, other) {
  const rows = [[...Array(other.length + 1).keys()]];
  for (let i = 1; i <= one.length; i++) {
    const [row, above] = [[i], rows[i - 1]];
    for (let j = 1; j <= other.length; j++) {
      const isSwap = i > 1 && j > 1 && one[i - 1] === other[j - 2] && one[i - 2] === other[j - 1];
      const changed = above[j - 1] + (one[i - 1] !== other[j - 1]);
      row.push(Math.min(above[j] + 1, row[j - 1] + 1, changed, isSwap ? rows[i - 2][j - 2] + 1 : Infinity));
    }
    rows.push(row);
  }
  return rows[one.length][other.length];
}

function nearSpellings(query, entries) {
  const limit = query.length > 5 ? 2 : 1;
  return entries
    .filter(({ word }) => Math.abs(word.length - query.length) <= limit)
    .map((entry) => [editDistance(query, entry.word), entry])
    .filter(([distance]) => distance <= limit)
    .sort(([one], [other]) => one - other)
    .slice(0, 6)
    .map(([, entry]) => entry);
}

function linksTo(entries) {
  return entries.flatMap(({ link }, at) => [at ? ", " : "", link.cloneNode(true)]);
}

// `others` is from site/spellings.py.
function whyNoPage(query, others, entries) {
  const matches = (word) => plain(word) === query;
  const form = others.forms.find(([word]) => matches(word));
  if (form) return ["It is listed under ", ...linksTo(entries.filter(({ name }) => form.includes(name))), "."];
  const remedy = " To give it one, build the site again with --word.";
  if (others.several.some(matches)) return ["Other words have more evidence of several senses.", remedy];
  if (others.one.some(matches)) return ["The model finds only one sense of it in this corpus.", remedy];
  if (others.none.some(matches)) return ["The model gives its uses no sense, as with names and words of grammar."];
  return ["This corpus lacks it, or the model does not know it."];
}

start("words", (table) => {
  const [body, reason] = [table.tBodies[0], byId("reason")];
  const entries = [...body.rows].map((row) => {
    const link = row.querySelector("a");
    const hints = plain(row.querySelector(".hints").textContent);
    return { row, link, name: link.textContent, word: plain(link.textContent), hints };
  });
  let others;

  function exactMatch() {
    const query = plain(search.value);
    return entries.find(({ name }) => name === search.value.trim()) ?? entries.find(({ word }) => word === query);
  }

  async function explain() {
    const [typed, query] = [search.value, plain(search.value)];
    others ??= loadData(table.dataset.others);
    const why = await others.then((words) => whyNoPage(query, words, entries), (error) => [error.message]);
    if (typed !== search.value) return;
    const near = linksTo(nearSpellings(query, entries));
    const name = element("bdi", {}, typed.trim());
    reason.replaceChildren("“", name, "” has no page. ", ...why, near.length ? " Near spellings: " : "", ...near);
  }

  // The word itself, then words that start with it or hold it, then those with it in a sense's label.
  function filter() {
    const query = plain(search.value);
    const distance = ({ word, hints }) =>
      [word === query, word.startsWith(query), word.includes(query), hints.includes(query)].indexOf(true);
    const found = entries.filter((entry) => distance(entry) >= 0).sort((a, b) => distance(a) - distance(b));
    body.replaceChildren(...found.map((entry) => entry.row));
    byId("found").textContent = counted(found.length, "word") + (query ? " with these letters" : "");
    reason.replaceChildren();
    if (query && !found.length) explain();
    for (const tab of document.querySelectorAll(".tabs a")) {
      tab.search = query ? new URLSearchParams({ q: search.value }) : "";
    }
    remember({ q: search.value });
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
    if (exactMatch()) exactMatch().link.click();
    else if (plain(search.value)) explain();
  });
  search.value = remembered.get("q") ?? search.value;
  if (!plain(search.value)) return;
  // A word's page sends its search here. Replacing the address lets Back return to that page.
  if (remembered.has("open") && exactMatch()) return location.replace(exactMatch().link.href);
  filter();
  search.focus({ preventScroll: true });
  if (!exactMatch()) explain();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.select();
  }
});
