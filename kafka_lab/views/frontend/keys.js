// The keyboard: keys that Jupyter must not take, and groups of buttons that are one tab stop.

/**
 * Inside a view, plain keys are the view's. Escape and shortcuts such as Ctrl+S and Shift+Enter stay Jupyter's.
 * @param {HTMLElement} root
 */
export function keepKeys(root) {
  root.addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("textarea, input");
    const command = event.ctrlKey || event.metaKey || event.altKey;
    const runsCell = event.key === "Enter" && (command || event.shiftKey);
    if (runsCell ? typing : !command && event.key !== "Escape") event.stopPropagation();
  });
}

/**
 * Makes the buttons in `group` one tab stop, with the arrow keys between them.
 * @param {HTMLElement} group
 * @returns {() => void} Call it when buttons have come or gone.
 */
export function oneTabStop(group) {
  const all = () => [...group.querySelectorAll("button")].filter((each) => !each.closest("[role=menu]"));
  const usable = () => all().filter((each) => !each.closest("[hidden]"));
  /** @type {HTMLButtonElement | undefined} */
  let last;

  function arrange() {
    const buttons = usable();
    const stop =
      buttons.find((each) => each === last) ??
      buttons.find((each) => each.matches(".kl-main, [aria-pressed=true]")) ??
      buttons[0];
    for (const each of all()) each.tabIndex = each === stop ? 0 : -1;
  }

  group.addEventListener("focusin", ({ target }) => {
    last = usable().find((each) => each === target) ?? last;
    arrange();
  });
  group.addEventListener("keydown", (event) => {
    const buttons = usable();
    const at = buttons.findIndex((each) => each === event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % buttons.length, Home: 0, End: -1 }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    buttons.at(to)?.focus();
  });
  return arrange;
}
