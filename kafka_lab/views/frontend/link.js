// Imports modules that came as text. views/scripts.py puts this file in front of them.

/**
 * Gives each module an address, and imports the last. Views on one page share the modules that are the same.
 * @param {[name: string, source: string][]} modules Each comes after those that it imports.
 * @returns {Promise<{ default?: unknown }>}
 */
export function link(modules) {
  const known = (globalThis.kafkaLabModules ??= /** @type {Map<string, string>} */ (new Map()));
  /** @type {Record<string, string>} */
  const addresses = {};
  let address = "";
  for (const [name, source] of modules) {
    const linked = source.replace(/(?<= from ")\.\/[\w-]+\.js(?=";$)/gm, (path) => addresses[path] ?? path);
    address = known.get(linked) ?? URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
    known.set(linked, address);
    addresses[`./${name}`] = address;
  }
  return import(address);
}
