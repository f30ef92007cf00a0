// Definitions on hover and on focus.

const EVERYDAY_WORDS = new Set(["message", "sent", "client", "group", "broker", "producer", "consumer", "service"]);

/** Returns a function that turns a sentence into nodes, with each Kafka word defined where it first appears. */
function definer(definitions) {
  const spellings = Object.keys(definitions).sort((a, b) => b.length - a.length);
  const escaped = spellings.map((word) => word.replaceAll(".", "\\."));
  const pattern = new RegExp(`(?<![\\w.-])(${escaped.join("|")})s?(?![\\w-]|\\.\\w)`, "gi");
  return (text, seen = new Set()) => {
    const nodes = [];
    let done = 0;
    for (const match of text.matchAll(pattern)) {
      const word = match[1].toLowerCase();
      const means = definitions[word];
      if (seen.has(means) || EVERYDAY_WORDS.has(word)) continue;
      seen.add(means);
      nodes.push(text.slice(done, match.index), term(match[0], means));
      done = match.index + match[0].length;
    }
    return [...nodes, text.slice(done)];
  };
}

function term(text, means) {
  return h("span.term", { tabindex: 0, "data-tip": means, "aria-description": means }, text);
}

/** One tip serves the whole document. It hangs on the body, where no cell's edge can clip it. */
function offerTips() {
  if (document.querySelector(".kl-tip")) return;
  const tip = document.body.appendChild(h(".tip", { role: "tooltip", hidden: true }));
  const hide = () => (tip.hidden = true);
  const show = (event) => {
    const source = event.target.closest?.("[data-tip]");
    if (!source?.closest(".kl-lab") || (event.type === "focusin" && !source.matches(":focus-visible"))) return hide();
    const box = source.getBoundingClientRect();
    tip.textContent = source.dataset.tip;
    tip.hidden = false;
    const above = box.top - tip.offsetHeight - 6;
    tip.style.left = `${Math.max(4, Math.min(box.left, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${above < 0 ? box.bottom + 6 : above}px`;
  };
  for (const type of ["mouseover", "focusin"]) document.addEventListener(type, show);
  for (const type of ["focusout", "wheel", "click"]) document.addEventListener(type, hide, { passive: true });
  document.addEventListener("keydown", (event) => event.key === "Escape" && hide(), true);
}
