// Shows the steps that Python recorded. Nothing here decides anything about the segments.

const { labels, cases } = payload;
const slider = byId("step");
const picture = byId("picture");

const MARGIN = 24;
const MOST_NUMBERED = 40; // past this many segments, only those just tested show their numbers
const MOST_LISTED = 100;
const BEFORE_THE_FIRST = { status: [], tests: [], queue: [], found: [] };
let timer = null;

const place = (point) => `(${payload.points[point].join(", ")})`;

function list(id, texts) {
  const shown = texts.slice(0, id === "status" ? Infinity : MOST_LISTED);
  if (shown.length < texts.length) shown.push(`and ${texts.length - shown.length} more`);
  byId(id).replaceChildren(...shown.map((text) => element("li", {}, text)));
}

function describe(number, step, found) {
  const total = payload.steps.length;
  byId("event").textContent = number
    ? `Step ${number} of ${total}: ${step.event} at ${place(step.at)}`
    : `${total} ${total === 1 ? "step" : "steps"}. Press Next or → to begin.`;
  list("status", step.status);
  step.status.forEach((segment, at) => (byId("status").children[at].title = labels[segment]));
  const verdict = (code) => (code ? `case ${code}, ${cases[code]}` : "their boxes are apart");
  const test = ([lower, upper, code]) => `${lower} and ${upper}: ${verdict(code)}`;
  list("tests", step.tests.map(test));
  list("queue", step.queue.map(place));
  const result = ([kind, point]) => `${kind} ${kind === "overlap" ? "from" : "at"} ${place(point)}`;
  list("found", found.map(result).reverse());
}

const add = (...shape) => picture.appendChild(svgElement(...shape));

function glyphOf(kind, transform) {
  const { glyph, colour } = payload.marks[kind];
  const d = glyph || "m-12-4h24v8h-24z"; // an overlap is marked where it starts
  return svgElement("path", { d, fill: shade(colour), transform: `${transform} scale(0.6)` });
}

function showKey() {
  const line = (name) => svgElement("path", { d: "M-9 0H9", class: name });
  const circle = (name) => svgElement("circle", { r: 7, class: name });
  const entries = [
    [line("segment"), "not in the status"],
    [line("segment in-status"), "in the status"],
    [line("segment in-status tested"), "just tested"],
    [svgElement("path", { d: "M0-9V9", class: "sweep-line" }), "sweep line"],
    [circle("event"), "this event"],
    [circle("waiting"), "waiting crossing"],
    ...Object.keys(payload.marks).map((kind) => [glyphOf(kind, ""), kind]),
  ];
  const icon = (shape) => svgElement("svg", { class: "swatch", viewBox: "-8 -8 16 16" }, shape);
  const entry = ([shape, text]) => element("li", { className: "bar" }, icon(shape), text);
  byId("key").replaceChildren(...entries.map(entry));
}

// A function from a point's number to its pixels, with the drawing as large as fits, and centred.
function projection(width, height) {
  const [right, bottom] = [0, 1].map((axis) => Math.max(...payload.fitted.map((xy) => xy[axis])));
  const fits = Math.min((width - 2 * MARGIN) / right, (height - 2 * MARGIN) / bottom);
  const scale = Number.isFinite(fits) ? fits : 0;
  return (point) => {
    const [x, y] = payload.fitted[point];
    return [width / 2 + (x - right / 2) * scale, height / 2 + (y - bottom / 2) * scale];
  };
}

function draw(step, found) {
  const { width, height } = picture.getBoundingClientRect();
  const pixels = projection(width, height);
  const tested = step.tests.flatMap(([lower, upper]) => [lower, upper]);
  const circle = (point, r, name) => {
    const [cx, cy] = pixels(point);
    add("circle", { cx, cy, r, class: name });
  };
  picture.replaceChildren();
  const begun = step !== BEFORE_THE_FIRST;
  if (begun) {
    // Under the segments, or it would hide the vertical ones just while they are in the status.
    const [x] = pixels(step.at);
    add("line", { x1: x, y1: 0, x2: x, y2: height, class: "sweep-line" });
  }
  payload.segments.forEach((ends, segment) => {
    const [[x1, y1], [x2, y2]] = ends.map(pixels);
    const { classList } = add("line", { x1, y1, x2, y2, class: "segment" });
    classList.toggle("point", ends[0] === ends[1]);
    classList.toggle("in-status", step.status.includes(segment));
    classList.toggle("tested", tested.includes(segment));
    if (payload.segments.length <= MOST_NUMBERED || tested.includes(segment)) {
      // Staggered along the segments, so that the numbers of two that coincide stay apart.
      const along = 0.2 + 0.1 * (segment % 3);
      add("text", { x: x1 + along * (x2 - x1), y: y1 + along * (y2 - y1) - 6 }, segment);
    }
  });
  for (const [kind, point] of found) picture.append(glyphOf(kind, `translate(${pixels(point)})`));
  for (const point of step.queue) circle(point, 7, "waiting");
  if (begun) circle(step.at, 11, "event");
}

function show() {
  const number = slider.valueAsNumber;
  const step = payload.steps[number - 1] ?? BEFORE_THE_FIRST;
  const found = payload.steps
    .slice(0, number)
    .flatMap((each) => each.found.map((kind) => [kind, each.at]));
  showKey();
  describe(number, step, found);
  draw(step, found);
  if (number === payload.steps.length) pause();
}

function moveBy(steps) {
  slider.valueAsNumber = Math.max(0, Math.min(slider.valueAsNumber + steps, payload.steps.length));
  show();
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function playOrPause() {
  if (timer) return pause();
  if (slider.valueAsNumber === payload.steps.length) slider.value = 0;
  // A long trace plays faster, so that it takes about a minute.
  timer = setInterval(moveBy, Math.max(50, Math.min(1000, 60000 / payload.steps.length)), 1);
  byId("play").textContent = "Pause";
  moveBy(1);
}

function stepBy(steps) {
  pause();
  moveBy(steps);
}

const KEYS = { ArrowRight: 1, ArrowLeft: -1, End: Infinity, Home: -Infinity };
addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in KEYS) stepBy(KEYS[event.key]);
  else if (event.key === " ") playOrPause();
  else return;
  event.preventDefault();
});
// Space plays, wherever the focus is. Firefox would press a focused button too when it is let go.
addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
byId("back").onclick = () => stepBy(-1);
byId("next").onclick = () => stepBy(1);
byId("play").onclick = playOrPause;
slider.oninput = () => stepBy(0);
darkScreen.onchange = show;

byId("title").textContent = document.title = `The sweep of ${payload.title || "these segments"}`;
if (payload.yDown) byId("status-order").textContent = "Status, from the top down: y points down";
slider.max = payload.steps.length;
show();
new ResizeObserver(show).observe(document.body);
