// Drawing on a canvas.

/** @typedef {ReturnType<typeof palette>} Palette */

/**
 * A cleared drawing context in CSS pixels, sharp on any screen and at any zoom.
 * @param {HTMLCanvasElement} canvas
 */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const scale = (devicePixelRatio * canvas.getBoundingClientRect().width) / (width || 1);
  canvas.width = width * scale;
  canvas.height = height * scale;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(scale, scale);
  return { pen, width, height };
}

/**
 * The theme's colours and font, which a canvas cannot take from CSS by itself.
 * @param {Element} root
 */
export function palette(root) {
  const style = getComputedStyle(root);
  /** @type {Record<string, string>} */
  const known = {};
  return {
    colour: (/** @type {string} */ name) => (known[name] ??= style.getPropertyValue(`--kl-${name}`).trim()),
    font: (/** @type {number} */ size, weight = 400) => `${weight} ${size}px ${style.fontFamily}`,
  };
}
