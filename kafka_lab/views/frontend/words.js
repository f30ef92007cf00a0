// Kafka's words, with their definitions on hover and in a list.

/** @import { Child } from "./types" */
import { filler, h } from "./dom.js";

/** @typedef {ReturnType<typeof glossary>} Glossary */

const EVERYDAY_WORDS = new Set(["message", "sent", "client", "group", "broker", "producer", "consumer", "service"]);

/** @param {Record<string, string>} definitions By every spelling, in lower case. */
export function glossary(definitions) {
  const spellings = Object.keys(definitions).sort((a, b) => b.length - a.length);
  const escaped = spellings.map((word) => word.replaceAll(".", "\\."));
  const pattern = new RegExp(`(?<![\\w.-])(${escaped.join("|")})s?(?![\\w-]|\\.\\w)`, "gi");
  return {
    /** @type {(text: string, word?: string) => HTMLElement} */
    term: (text, word = text) => defined(text, definitions[word.toLowerCase()] ?? ""),

    /**
     * A sentence, with each Kafka word defined where it first appears.
     * @param {string} text
     * @param {Set<string>} seen The definitions that earlier sentences have given.
     * @returns {Child}
     */
    words(text, seen = new Set()) {
      const nodes = [];
      let done = 0;
      for (const { 0: whole, 1: spelling = "", index } of text.matchAll(pattern)) {
        const means = definitions[spelling.toLowerCase()] ?? "";
        if (seen.has(means) || EVERYDAY_WORDS.has(spelling.toLowerCase())) continue;
        seen.add(means);
        nodes.push(text.slice(done, index), defined(whole, means));
        done = index + whole.length;
      }
      return [nodes, text.slice(done)];
    },
  };
}

/**
 * @param {string} text
 * @param {string} means
 */
export function defined(text, means) {
  return h("span.term", { "data-tip": means }, text);
}

/**
 * The words in `view` are no tab stops. This lists them for those who have no pointer.
 * @param {HTMLElement} view
 */
export function wordList(view) {
  const list = h("dl");
  const element = h("details.words", {}, h("summary", {}, "What the words in this picture mean"), list);
  const fill = filler(list, (/** @type {[string, string][]} */ entries) =>
    entries.map(([means, word]) => [h("dt", {}, word), h("dd", {}, means)]),
  );
  element.addEventListener("toggle", () => {
    const terms = [...view.querySelectorAll("span")].filter((each) => each.matches(".kl-term:not(.kl-more *)"));
    fill([...new Map(terms.map((term) => [term.dataset.tip ?? "", term.textContent.replace(/ \d+$/, "")]))]);
  });
  return element;
}
