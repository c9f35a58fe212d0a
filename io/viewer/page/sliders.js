// A browser moves a slider as soon as a finger lands on it, even a finger that goes on to scroll.

const SLIDE_PIXELS = 8;

/** Lets a finger change a slider only by a tap, or once it has set out sideways. */
export function protectSliders() {
  /** @type {{slider: HTMLInputElement, value: string, start: Touch, scrolls: boolean} | null} */
  let held = null;
  const early = { capture: true, passive: true };
  addEventListener("touchstart", ({ target, changedTouches }) => {
    if (target instanceof HTMLInputElement && target.type === "range")
      held = { slider: target, value: target.value, start: changedTouches[0], scrolls: false };
  }, early);
  addEventListener("touchmove", ({ target, changedTouches: [touch] }) => {
    if (held?.slider !== target || held.scrolls) return;
    const across = Math.abs(touch.clientX - held.start.clientX);
    const down = Math.abs(touch.clientY - held.start.clientY);
    if (Math.hypot(across, down) < SLIDE_PIXELS) return;
    if (across > down) held = null;
    else held.scrolls = true;
  }, early);
  // A tap is followed by the events of a click, which set the slider.
  for (const type of ["touchend", "touchcancel"])
    addEventListener(type, ({ target }) => {
      if (held?.slider === target) held = null;
    }, early);
  addEventListener("input", (event) => {
    if (held?.slider !== event.target) return;
    held.slider.value = held.value;
    event.stopPropagation();
  }, early);
}
