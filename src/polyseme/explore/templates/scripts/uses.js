// The list of all a word's uses: filters, orders, pages and wider context.

const LINES_ON_A_PAGE = 25;

// `listing` is from site/word_page.py.
function usesOf(listing) {
  return listing.sense.map((sense, at) => {
    const [date, group] = listing.dates?.[listing.date[at]] ?? ["", ""];
    const [file, excerpt, start] = [listing.files[listing.file[at]], listing.excerpt[at], listing.start[at]];
    const [probability, time] = [listing.thousandths[at] / 1000, listing.date?.[at]];
    return { sense, probability, date, group, time, file, excerpt, start, end: start + listing.length[at] };
  });
}

function sorted(uses, order) {
  const key = {
    date: (use) => use.time,
    latest: (use) => (use.date ? -use.time : Infinity),
    left: (use) => contextKey(use.line, "left"),
    right: (use) => contextKey(use.line, "right"),
    sense: (use) => use.sense,
    probability: (use) => -use.probability,
  }[order];
  if (!key) return uses;
  const keyed = uses.map((use) => [key(use), use]);
  return keyed.sort(([one], [other]) => (one > other) - (one < other)).map(([, use]) => use);
}

start("uses", (section) => {
  const [listing, form, list, status] = [embedded("listing"), byId("filters"), byId("lines"), byId("shown")];
  const [uses, [reach, widerReach], controls] = [usesOf(listing), listing.reaches, form.elements];
  const senseLinks = document.querySelectorAll(".legend a");
  const choices = [...form.querySelectorAll("select")];
  const pageBox = byId("page");
  const hasLongDates = listing.dates?.some(([date]) => date.length > 5);
  let [latestView, shownQuery] = [0, null];

  const fail = (error) => (status.textContent = error.message);
  const readAll = (some) =>
    readLines(some, "line", reach, (done) => (status.textContent = `Reading lines: ${Math.floor(100 * done)}%`));

  async function chosenUses() {
    const [sense, group, order] = [controls.sense.value, controls.group?.value, controls.sort.value];
    const least = Number(controls.least.value);
    const kept = uses.filter(
      (use) =>
        (!sense || listing.senses[use.sense] === sense) && (!group || use.group === group) && use.probability >= least,
    );
    if (order === "left" || order === "right") await readAll(kept);
    return sorted(kept, order);
  }

  function row(use) {
    const { left, text, right, source } = use.line;
    const swatch = senseLinks[use.sense].querySelector("svg").cloneNode(true);
    const cell = (className, words) => element("span", { className }, element("bdi", {}, words));
    const parts = [cell("left", left), element("mark", {}, text), cell("right", right)];
    const about = element("span", { className: hasLongDates ? "about long" : "about", title: listing.senses[use.sense] }, swatch, use.date);
    const line = element("span", { className: "keyword", dir: /^\P{L}*[\u0590-\u08ff]/u.test(text) ? "rtl" : "ltr" });
    line.append(...parts);
    const summary = element("summary", {}, about, line, element("cite", {}, source));
    const details = element("details", {}, summary);
    details.addEventListener("toggle", () => widen(use, details).catch(fail), { once: true });
    return element("li", {}, details);
  }

  async function widen(use, details) {
    await readLines([use], "wider", widerReach);
    const facts = [use.wider.source, use.date, `probability ${use.probability.toFixed(3)}`].filter(Boolean);
    const parts = [lineElement(use.wider), element("cite", {}, facts.join(" · ")), senseLinks[use.sense].cloneNode(true)];
    details.append(element("div", { className: "wider" }, ...parts));
  }

  async function show(page) {
    const view = ++latestView;
    list.ariaBusy = true;
    const found = await chosenUses();
    const pages = Math.max(Math.ceil(found.length / LINES_ON_A_PAGE), 1);
    page = Math.min(Math.max(Math.floor(page) || 1, 1), pages);
    const first = (page - 1) * LINES_ON_A_PAGE;
    const shown = found.slice(first, first + LINES_ON_A_PAGE);
    await readLines(shown, "line", reach);
    if (view !== latestView) return;
    list.replaceChildren(...shown.map(row));
    list.ariaBusy = false;
    status.textContent = found.length
      ? `${number(first + 1)}–${number(first + shown.length)} of ${counted(found.length, "use")}`
      : "No use passes these filters.";
    Object.assign(pageBox, { value: page, max: pages });
    byId("pages").textContent = number(pages);
    [byId("previous").disabled, byId("next").disabled] = [page === 1, page === pages];
    const changed = choices.filter((choice) => choice.selectedIndex).map(({ name, value }) => [name, value]);
    remember({ ...Object.fromEntries(changed), page: page > 1 && page });
    shownQuery = location.search;
  }

  function choose(values) {
    for (const choice of choices) {
      choice.value = values.get(choice.name);
      choice.selectedIndex = Math.max(choice.selectedIndex, 0);
    }
    show(values.get("page")).catch(fail);
  }

  async function download() {
    const found = await chosenUses();
    await readAll(found);
    const dating = listing.dates ? ["date", "group"].slice(section.dataset.timeline ? 0 : 1) : [];
    const rows = found.map((use) => {
      const { left, text, right, source } = use.line;
      const cells = [left.trim(), text, right.trim(), listing.senses[use.sense], use.probability, "", source];
      return [...cells, ...dating.map((name) => use[name])];
    });
    saveSheet("uses", [[...listing.header, ...dating], ...rows]);
    await show(pageBox.value);
  }

  function turnTo(page) {
    show(page).catch(fail);
    if (status.getBoundingClientRect().top < 0) status.scrollIntoView();
  }

  form.addEventListener("change", () => show(1).catch(fail));
  pageBox.addEventListener("change", () => turnTo(pageBox.value));
  byId("previous").addEventListener("click", () => turnTo(pageBox.value - 1));
  byId("next").addEventListener("click", () => turnTo(Number(pageBox.value) + 1));
  byId("save-uses").addEventListener("click", () => download().catch(fail));
  // These links work as addresses too, but that would load the page again.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a.to-uses");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", link.href);
    choose(new URLSearchParams(link.search));
    section.scrollIntoView();
  });
  // A jump within the page comes here too, and should leave open lines open.
  addEventListener("popstate", () => {
    if (location.search !== shownQuery) choose(new URLSearchParams(location.search));
  });
  choose(remembered);
});
