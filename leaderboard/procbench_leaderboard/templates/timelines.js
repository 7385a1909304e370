// A task's timelines are drawn when it is first opened, so that a large report loads at once.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function drawLane({ runs, seen, found }, keys) {
  const bar = element("div", { className: "timeline" });
  for (let index = 0; index < runs.length; index += 2) {
    const key = keys.get(runs[index]);
    const properties = { className: key.dataset.paint, title: key.title };
    const run = element("span", properties, element("b", {}, key.textContent));
    run.style.flexGrow = runs[index + 1];
    bar.append(run);
  }
  const marks = Object.entries({ found, seen }).flatMap(([className, places]) =>
    places.map((place) => element("i", { className, style: `left: ${place}%` })));
  return element("div", { className: "lane" }, bar, ...marks);
}

function drawTask(task) {
  const source = task.querySelector("script");
  if (!task.open || !source) return;
  const { lanes: names, videos } = JSON.parse(source.textContent);
  const chips = [...task.querySelectorAll("[data-step]")];
  const keys = new Map(chips.map((chip) => [Number(chip.dataset.step), chip]));
  source.replaceWith(...videos.map(({ video, lanes }) => {
    const cells = lanes.flatMap((lane, index) => {
      const name = names[index];
      const className = name === "Truth" ? "name truth" : "name";
      return [element("span", { className, title: name }, name), drawLane(lane, keys)];
    });
    const grid = element("div", { className: "lanes" }, ...cells);
    return element("div", { className: "video" }, element("h4", {}, video), grid);
  }));
}

for (const task of document.querySelectorAll(".task")) {
  task.addEventListener("toggle", () => drawTask(task));
  drawTask(task);
}
