/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** @param {string} id */
export const byId = (id) => find(`#${id}`, HTMLElement);

/**
 * Sets a group of radio buttons to `first`, and reports that and each later choice.
 * @type {(name: string, first: string, chosen: (value: string) => void) => void}
 */
export function offerChoice(name, first, chosen) {
  const buttons = [...document.querySelectorAll("input")].filter((input) => input.name === name);
  const choose = (/** @type {string} */ value) => {
    for (const button of buttons) {
      button.checked = button.value === value;
      button.parentElement?.classList.toggle("chosen", button.checked);
    }
    chosen(value);
  };
  for (const button of buttons) button.onchange = () => choose(button.value);
  choose(first);
}
