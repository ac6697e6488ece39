// Cuts concordance lines out of the corpus's excerpts. The tests hold them to those of `polyseme concordance`.

const FILES_AT_ONCE = 16;

// The words of one side of a use, nearest first or last, with an ellipsis for one that was cut.
function tidy(side, reach, isLeft) {
  const words = side.split(/\s+/).filter(Boolean);
  if (isLeft) words.reverse();
  if (side.length > reach) words.splice(Math.max(words.length - 1, 1), 1, "…");
  if (words.length && /\s/.test(side.at(isLeft ? -1 : 0))) words.unshift("");
  return (isLeft ? words.reverse() : words).join(" ").toWellFormed();
}

function cutLine([text, sources], start, end, reach) {
  return {
    left: tidy(text.slice(Math.max(start - reach - 1, 0), start), reach, true),
    text: text.slice(start, end).replace(/\s+/g, " "),
    right: tidy(text.slice(end, end + reach + 1), reach, false),
    source: sources.findLast(([offset]) => offset <= start)[1],
  };
}

// Gives each use that lacks one its line of `reach` characters a side, as `use[name]`. Files are not kept.
async function readLines(uses, name, reach, progress = () => {}) {
  const files = [...Map.groupBy(uses.filter((use) => !use[name]), (use) => use.file)];
  const total = files.length;
  async function work() {
    while (files.length) {
      const [file, own] = files.pop();
      const excerpts = await loadData(file);
      for (const use of own) use[name] = cutLine(excerpts[use.excerpt], use.start, use.end, reach);
      if (files.length % FILES_AT_ONCE === 1) progress(1 - files.length / total); // Each costs a layout.
    }
  }
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, work));
}

// A key that sorts by the words on one side, the nearest first.
function contextKey(line, side) {
  const words = line[side].toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  return (side === "left" ? words.reverse() : words).join(" ");
}
