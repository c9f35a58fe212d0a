// The clock of an animated scene.
import { byId, find } from "./dom.js";

/** @typedef {import("./renderer.js").Look} Look */

const LOOP_SECONDS = 6;

/**
 * Returns a function that lets some seconds pass, and tells whether the scene is playing.
 * @type {(isAnimated: boolean, look: Look, changed: () => void) => (seconds: number) => boolean}
 */
export function offerPlayer(isAnimated, look, changed) {
  const slider = find("#time", HTMLInputElement);
  let playing = false;
  const play = (/** @type {boolean} */ on) => {
    playing = on;
    byId("play").textContent = on ? "Pause" : "Play";
    changed();
  };
  byId("player").hidden = !isAnimated;
  byId("play").onclick = () => play(!playing);
  slider.oninput = () => {
    look.time = slider.valueAsNumber;
    play(false);
  };
  play(isAnimated && !matchMedia("(prefers-reduced-motion)").matches);
  return (seconds) => {
    if (playing) slider.valueAsNumber = look.time = (look.time + seconds / LOOP_SECONDS) % 1;
    return playing;
  };
}
