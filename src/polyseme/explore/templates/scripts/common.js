"use strict";

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const embedded = (id) => JSON.parse(byId(id).textContent);

// Strings become text nodes, so the corpus is never read as HTML.
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function lineElement({ left, text, right }) {
  return element("span", { dir: "auto", className: "line" }, left, element("mark", {}, text), right);
}

// Keeps a view in the address, so that Back, a reload and a bookmark return to it.
function remember(values) {
  const address = new URL(location);
  address.search = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  history.replaceState(null, "", address);
}

const remembered = new URLSearchParams(location.search);

// A page on disk can fetch nothing but scripts, so a data file is a call of this function.
function polysemeData(value) {
  document.currentScript.value = value;
}

function loadData(name) {
  return new Promise((resolve, reject) => {
    const script = element("script", { src: `${document.body.dataset.root}words/data-${name}.js` });
    script.onload = script.onerror = () => {
      script.remove();
      if (script.value) resolve(script.value);
      else reject(new Error(`The file data-${name}.js is missing or damaged. Reload, or build the site again.`));
    };
    document.head.append(script);
  });
}

function start(id, setUp) {
  if (byId(id)) setUp(byId(id));
}
