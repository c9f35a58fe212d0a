// A browser moves a slider as soon as a finger lands on it, even a finger that goes on to scroll.

/**
 * @typedef {object} Hold a finger on a slider that has not been let move
 * @property {HTMLInputElement} slider
 * @property {Touch} start
 * @property {string} value
 * @property {string} [tapped] the value under the finger
 * @property {boolean} [scrolls]
 */

const SLIDE_PIXELS = 8;

/** Lets a finger change a slider only by a tap, or once it has set out sideways. */
export function protectSliders() {
  /** @type {Hold | undefined} */
  let held;
  const early = { capture: true, passive: true };
  addEventListener("touchstart", ({ target, changedTouches }) => {
    if (target instanceof HTMLInputElement && target.type === "range")
      held = { slider: target, value: target.value, start: changedTouches[0] };
  }, early);
  addEventListener("input", (event) => {
    if (held?.slider !== event.target) return;
    held.tapped = held.slider.value;
    held.slider.value = held.value;
    event.stopPropagation();
  }, early);
  addEventListener("touchmove", ({ target, changedTouches: [touch] }) => {
    if (held?.slider !== target || held.scrolls) return;
    const across = Math.abs(touch.clientX - held.start.clientX);
    const down = Math.abs(touch.clientY - held.start.clientY);
    if (Math.hypot(across, down) < SLIDE_PIXELS) return;
    if (across > down) held = undefined;
    else held.scrolls = true;
  }, early);
  addEventListener("touchcancel", () => (held = undefined), early);
  addEventListener("touchend", ({ target }) => {
    if (held?.slider !== target) return;
    const { slider, tapped, scrolls } = held;
    held = undefined;
    if (scrolls || !tapped) return;
    slider.value = tapped;
    slider.dispatchEvent(new Event("input"));
  }, early);
}
