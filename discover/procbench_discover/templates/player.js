"use strict";

const { steps, videos } = JSON.parse(document.getElementById("data").textContent);
const player = document.getElementById("player");
const video = player.querySelector("video");
const now = document.getElementById("now");
const failure = document.getElementById("failure");
const chapters = document.getElementById("chapters");
const enlarged = document.getElementById("enlarged");

// A page on disk may not load a .vtt file, so the cues are made here.
const chapterTrack = video.addTextTrack("chapters", "Steps");
// A browser may round the time that it was sent to down a little.
const SEEK_TOLERANCE = 0.01;

let shown = null;
let opener = null;

function clock(seconds) {
  const whole = Math.round(seconds);
  const parts = [Math.floor(whole / 60) % 60, whole % 60];
  if (whole >= 3600) parts.unshift(Math.floor(whole / 3600));
  return parts.map((part, index) => String(part).padStart(index ? 2 : 1, "0")).join(":");
}

function chapterItem(index, span) {
  const button = document.createElement("button");
  button.type = "button";
  button.dataset.video = index;
  button.dataset.time = span.start;
  const time = document.createElement("time");
  time.textContent = clock(span.start);
  button.append(document.querySelector(`#step-${span.step + 1} .named`).cloneNode(true), time);
  const item = document.createElement("li");
  item.append(button);
  return item;
}

function load(index) {
  shown = videos[index];
  failure.hidden = true;
  video.hidden = !shown.url;
  if (shown.url) video.src = shown.url;
  else video.pause();
  for (const cue of [...chapterTrack.cues]) chapterTrack.removeCue(cue);
  for (const span of shown.spans) chapterTrack.addCue(new VTTCue(span.start, span.end, steps[span.step]));
  chapters.replaceChildren(...shown.spans.map((span) => chapterItem(index, span)));
}

function showPosition(seconds) {
  const time = seconds + SEEK_TOLERANCE;
  const current = shown.spans.findLastIndex((span) => span.start <= time && time < span.end);
  const span = shown.spans[current];
  let text = `${shown.name}: no step`;
  if (span) {
    text = `${shown.name}: ${steps[span.step]}, ${clock(span.start)} to ${clock(span.end)}`;
    if (span.unsure) text += " (uncertain)";
  }
  if (now.textContent === text) return;
  now.textContent = text;
  [...chapters.children].forEach((item, index) => item.setAttribute("aria-current", index === current));
  const item = chapters.children[current];
  if (item) chapters.scrollTo(item.offsetLeft, item.offsetTop - chapters.clientHeight / 2);
}

function play(index, seconds) {
  if (shown !== videos[index]) load(index);
  player.classList.remove("idle");
  showPosition(seconds);
  if (!shown.url) return;
  video.currentTime = seconds;
  // A later click interrupts this one, and the error event reports a file that doesn't play.
  video.play().catch(() => {});
}

function closePlayer() {
  video.pause();
  if (player.contains(document.activeElement)) opener.focus();
  player.classList.add("idle");
}

function enlarge(picture) {
  enlarged.querySelector("img")?.remove();
  enlarged.prepend(picture.cloneNode());
  enlarged.querySelector("span").textContent = picture.alt;
  enlarged.showModal();
}

// Each timeline is one stop of the Tab key, and arrow keys move within and between timelines.
function neighbour(span, key) {
  const spans = [...span.parentElement.querySelectorAll("button")];
  const tracks = [...document.querySelectorAll(".track:has(button)")];
  const place = spans.indexOf(span);
  const row = tracks.indexOf(span.parentElement);
  const alike = (track) =>
    track?.querySelector(`[data-step="${span.dataset.step}"]`) ?? track?.querySelector("button");
  return {
    ArrowLeft: spans[place - 1],
    ArrowRight: spans[place + 1],
    Home: spans[0],
    End: spans.at(-1),
    ArrowUp: alike(tracks[row - 1]),
    ArrowDown: alike(tracks[row + 1]),
  }[key];
}

document.addEventListener("click", ({ target }) => {
  const source = target.closest("[data-time]");
  if (source) {
    if (!player.contains(source)) opener = source.querySelector("button") ?? source;
    play(Number(source.dataset.video), Number(source.dataset.time));
  } else if (target.closest(".enlarge")) {
    enlarge(target.closest("figure").querySelector("img"));
  } else if (target.closest("#enlarged")) {
    enlarged.close();
  } else if (target.closest("#close")) {
    closePlayer();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !enlarged.open) closePlayer();
  const next = event.target.matches(".track button") && neighbour(event.target, event.key);
  if (!next || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  next.parentElement.querySelector('[tabindex="0"]').tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
});

video.addEventListener("timeupdate", () => {
  if (shown.url && video.readyState > 0) showPosition(video.currentTime);
});

video.addEventListener("error", () => {
  video.hidden = true;
  failure.hidden = false;
  failure.textContent = `Can't play ${shown.url}. The page looks for the videos where they were when it was written.`;
});
