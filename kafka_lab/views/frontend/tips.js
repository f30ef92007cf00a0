// The tip of anything with a `data-tip`, on hover and on focus.

import { h } from "./dom.js";

/** One tip serves the whole document. It is a popover, so that no cell's edge clips it and no full screen covers it. */
export function offerTips() {
  if (document.querySelector(".kl-tip")) return;
  const tip = document.body.appendChild(h(".tip", { role: "tooltip", popover: "manual" }));
  const hide = () => void tip.togglePopover(false);

  /** @param {Event} event */
  function show({ target, type }) {
    const source = target instanceof Element ? target.closest(".kl-lab [data-tip]") : null;
    if (!source || (type === "focusin" && !source.matches(":focus-visible"))) return hide();
    const box = source.getBoundingClientRect();
    tip.textContent = source.getAttribute("data-tip");
    tip.style.left = "0";
    tip.style.fontSize = `${14 * Math.max(source.currentCSSZoom || 1, 1)}px`;
    tip.togglePopover(true);
    const above = box.top - tip.offsetHeight - 6;
    tip.style.left = `${Math.max(4, Math.min(box.left, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${above < 0 ? box.bottom + 6 : above}px`;
  }

  for (const type of ["mouseover", "focusin"]) document.addEventListener(type, show);
  for (const type of ["focusout", "wheel", "click"]) document.addEventListener(type, hide, { passive: true });
  document.addEventListener("keydown", (event) => event.key === "Escape" && hide(), true);
}
