// A task's timelines are drawn when it is first opened, so that a large report loads at once.
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function clock(seconds) {
  const whole = Math.round(seconds);
  const twoDigits = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  if (minutes < 60) return `${minutes}:${twoDigits(whole % 60)}`;
  return `${Math.floor(minutes / 60)}:${twoDigits(minutes % 60)}:${twoDigits(whole % 60)}`;
}

// All videos of a task share one scale: in seconds or, without the data, in rows.
function timeScale(videos) {
  const inSeconds = videos[0].seconds !== null;
  const lengthOf = (video) => (inSeconds ? video.seconds : video.rows);
  const longest = Math.max(...videos.map(lengthOf));
  const rough = Math.max(longest / 7, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const roundNumbers = [1, 2, 5, 10].map((factor) => factor * power);
  const tick = [...(inSeconds ? TICK_SECONDS : []), ...roundNumbers].find((step) => step >= rough);
  const format = inSeconds ? clock : (rows) => String(Math.round(rows));
  return { lengthOf, longest, tick, format, unit: inSeconds ? "" : " rows" };
}

function drawAxis(length, scale) {
  const axis = element("div", { className: "axis" });
  // The text of a later tick would leave the page.
  const last = Math.min(length, 0.9 * scale.longest);
  for (let time = 0; time <= last; time += scale.tick) {
    const style = `left: ${(100 * time) / scale.longest}%`;
    axis.append(element("span", { style }, scale.format(time)));
  }
  return axis;
}

function describeStep(key) {
  return Number(key.dataset.step) >= 0 ? `${key.textContent}. ${key.title}` : key.title;
}

function drawRuns(runs, keys, length, scale) {
  const lengths = runs.filter((_, index) => index % 2 === 1);
  const total = lengths.reduce((sum, each) => sum + each, 0);
  const timeAt = (position) => scale.format((length * position) / total);
  let start = 0;
  return lengths.map((runLength, index) => {
    const key = keys.get(runs[2 * index]);
    const times = `${timeAt(start)} to ${timeAt(start + runLength)}${scale.unit}`;
    const properties = { className: key.dataset.paint, title: `${describeStep(key)}, ${times}` };
    const run = element("span", properties, element("b", {}, key.textContent));
    run.style.flexGrow = runLength;
    start += runLength;
    return run;
  });
}

// Fingers and keyboards get no hover tips, so the chosen run is described beneath its lane.
function explainOnChoice(lane, runs, missedText, readout) {
  let chosen = 0;
  function choose(index) {
    chosen = Math.min(Math.max(index, 0), runs.length - 1);
    lane.parentElement.querySelector(".chosen")?.classList.remove("chosen");
    runs[chosen].classList.add("chosen");
    readout.textContent = `${runs[chosen].title}.${missedText}`;
    if (lane.nextSibling !== readout) lane.after(readout);
  }
  lane.addEventListener("click", (event) => {
    const index = runs.indexOf(event.target.closest(".step"));
    if (index >= 0) choose(index);
  });
  // Not for a pointer's focus: the readout would move the lane away before the click lands.
  lane.addEventListener("focus", () => lane.matches(":focus-visible") && choose(chosen));
  lane.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move) return;
    event.preventDefault();
    choose(chosen + move);
  });
}

function drawLane(name, { runs, seen, found, missed }, keys, length, scale, readout) {
  const spans = drawRuns(runs, keys, length, scale);
  const bar = element("div", { className: "timeline" }, ...spans);
  const marks = Object.entries({ found, seen }).flatMap(([className, places]) =>
    places.map((place) => element("i", { className, style: `left: ${place}%` })));
  const style = `width: ${(100 * length) / scale.longest}%`;
  const properties = { className: "lane", style, tabIndex: 0, role: "group", ariaLabel: name };
  const lane = element("div", properties, bar, ...marks);
  const missedNames = missed.map((place) => describeStep(keys.get(place))).join("; ");
  explainOnChoice(lane, spans, missedNames && ` Missed in this video: ${missedNames}.`, readout);
  return lane;
}

function drawVideo(video, { lanes: names, hasTruth }, keys, scale) {
  const length = scale.lengthOf(video);
  const readout = element("p", { className: "readout", role: "status" });
  const cells = video.lanes.flatMap((lane, index) => {
    const className = hasTruth && index === 0 ? "name truth" : "name";
    const name = element("span", { className }, names[index]);
    return [name, drawLane(names[index], lane, keys, length, scale, readout)];
  });
  const duration = element("small", { className: "muted" }, scale.format(length) + scale.unit);
  const grid = element("div", { className: "lanes" }, ...cells, drawAxis(length, scale));
  return element("div", { className: "video" }, element("h4", {}, video.video, " ", duration), grid);
}

function drawTask(task) {
  const source = task.querySelector("script");
  if (!task.open || !source) return;
  const content = JSON.parse(source.textContent);
  const chips = [...task.querySelectorAll("[data-step]")];
  const keys = new Map(chips.map((chip) => [Number(chip.dataset.step), chip]));
  const scale = timeScale(content.videos);
  source.replaceWith(...content.videos.map((video) => drawVideo(video, content, keys, scale)));
}

for (const task of document.querySelectorAll(".task")) {
  task.addEventListener("toggle", () => drawTask(task));
  drawTask(task);
}
