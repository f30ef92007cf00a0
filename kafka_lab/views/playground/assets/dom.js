// The scripts in this folder are joined into one module by rendering.py, so they share one scope and import nothing.

const SVG_TAGS = new Set(["svg", "path", "rect", "line", "text"]);

/** Builds an element. Strings become text nodes, so nothing that a user wrote is ever read as markup. */
function h(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag || "div");
  node.classList.add(...classes.filter(Boolean).map((name) => `kl-${name}`));
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

/** Makes `old` look like `fresh` in place, so that focus, hover and a click under way survive each new picture. */
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.dataset?.own !== fresh.dataset?.own) return old.replaceWith(fresh);
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.dataset.own) return;
  const sized = old.nodeName === "CANVAS" ? ["width", "height"] : [];
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !sized.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const [had, has] = [[...old.childNodes], [...fresh.childNodes]];
  has.forEach((child, n) => (had[n] ? morph(had[n], child) : old.append(child)));
  had.slice(has.length).forEach((child) => child.remove());
}

/** A cleared drawing context in CSS pixels, sharp on any screen. */
function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height };
}

/** The theme's colours and font, which a canvas cannot take from CSS by itself. */
function palette(root) {
  const style = getComputedStyle(root);
  const known = {};
  const colour = (name) => (known[name] ??= style.getPropertyValue(`--kl-${name}`).trim());
  return { colour, family: style.fontFamily, font: (size, weight = 400) => `${weight} ${size}px ${style.fontFamily}` };
}

const number = (amount) => amount.toLocaleString("en-US");
const seconds = (t) => `${t.toFixed(2)} s`;
