// Plays the frames that lie beside the page. Only the next few are held, so any number will do.

const LOOK_AHEAD = 12;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const canvas = /** @type {HTMLCanvasElement} */ (element("screen"));
const slider = /** @type {HTMLInputElement} */ (element("slider"));
const settings = element("player").dataset;
const count = Number(settings.count);
const period = 1000 / Number(settings.rate);

/** @type {Map<number, HTMLImageElement>} */
let held = new Map();
let wanted = 0;
let shown = -1;
let due = 0;
let playing = false;

/** @param {number} index */
function fileOf(index) {
  return `frame${String(index).padStart(Number(settings.digits), "0")}.png`;
}

/** @param {number} index Any whole number: the animation is a loop. */
function seek(index) {
  wanted = ((index % count) + count) % count;
  const next = new Map();
  for (let i = 0; i < Math.min(LOOK_AHEAD, count); i++) {
    const frame = (wanted + i) % count;
    next.set(frame, held.get(frame) ?? Object.assign(new Image(), { src: fileOf(frame) }));
  }
  held = next;
  slider.value = String(wanted);
}

/** @param {boolean} on */
function play(on) {
  playing = on;
  element("play").textContent = on ? "Pause" : "Play";
}

/** @param {number} index */
function stopAt(index) {
  play(false);
  seek(index);
}

/** @param {HTMLImageElement} image */
function draw(image) {
  shown = wanted;
  if (image.naturalWidth === 0) {
    element("position").textContent = `${fileOf(shown)} is missing`;
    return;
  }
  canvas.width = image.naturalWidth;
  canvas.height = image.naturalHeight;
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  element("position").textContent = `${shown + 1} / ${count}`;
}

/** @param {number} now */
function tick(now) {
  if (playing && shown === wanted && now >= due) seek(wanted + 1);
  const image = held.get(wanted);
  if (shown !== wanted && image?.complete) {
    draw(image);
    due = (now - due < period ? Math.min(due, now) : now) + period;
  }
  requestAnimationFrame(tick);
}

element("play").addEventListener("click", () => play(!playing));
slider.addEventListener("input", () => stopAt(slider.valueAsNumber));

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "ArrowLeft") stopAt(wanted - 1);
  else if (event.key === "ArrowRight") stopAt(wanted + 1);
  else if (event.key === " ") play(!playing);
  else return;
  event.preventDefault();
});

// A drag across the whole window is one loop, in the way that a turntable would follow the hand.
let grip = { x: 0, frame: 0 };
canvas.addEventListener("pointerdown", (event) => {
  grip = { x: event.clientX, frame: wanted };
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener("pointermove", (event) => {
  if (canvas.hasPointerCapture(event.pointerId))
    stopAt(grip.frame + Math.round((count * (grip.x - event.clientX)) / canvas.clientWidth));
});

slider.max = String(count - 1);
play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
seek(0);
requestAnimationFrame(tick);
