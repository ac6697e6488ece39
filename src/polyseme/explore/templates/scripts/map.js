// The map of uses, and the line of the chosen point.

start("map", (map) => {
  const dots = [...map.children].sort((a, b) => a.getBBox().x - b.getBBox().x);
  let chosen = null;

  function choose(dot) {
    chosen?.classList.remove("chosen");
    chosen = dot;
    dot.classList.add("chosen");
    const sense = document.querySelectorAll(".legend a")[dot.dataset.sense].cloneNode(true);
    byId("reading").replaceChildren(lineElement(dot.dataset), " ", element("cite", {}, dot.dataset.source), sense);
    byId("reading").scrollIntoView({ block: "nearest" });
  }

  // The nearest dot, since a finger seldom hits one.
  map.addEventListener("click", (event) => {
    const distances = dots.map((dot) => {
      const box = dot.getBoundingClientRect();
      return Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY);
    });
    choose(dots[distances.indexOf(Math.min(...distances))]);
  });
  map.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (step && !event.altKey) {
      event.preventDefault();
      choose(dots.at(chosen ? (dots.indexOf(chosen) + step) % dots.length : 0));
    }
  });
});
