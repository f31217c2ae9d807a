// Makes elements, and brings those on the page up to date. Text is only ever set as text.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string | false | undefined} Child */

/**
 * Makes an HTML element. Attributes and children that are false or undefined are left out.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * Makes an SVG element, in the same way.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {(string | false | undefined)[]} names */
export function classes(...names) {
  return names.filter(Boolean).join(" ");
}

/**
 * Finds the element that `index.html` has under this id.
 * @param {string} id
 */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Gives `parent` these children, but keeps each node that is already there.
 *
 * A node that is replaced would lose its focus, its typed text and any tap that has begun on it.
 * Two nodes are the same if they have one tag and one `data-key`. An SVG picture is known by its key alone.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  const unused = [...parent.childNodes];
  const wanted = nodes(children).map((child) => {
    const at = unused.findIndex((old) => identity(old) === identity(child));
    const [old] = at < 0 ? [] : unused.splice(at, 1);
    if (old) update(old, child);
    return old ?? child;
  });
  for (const old of unused) old.remove();
  wanted.forEach((child, at) => {
    if (parent.childNodes[at] !== child) parent.insertBefore(child, parent.childNodes[at] ?? null);
  });
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.tagName} ${node.getAttribute("data-key")}` : "";
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function update(old, fresh) {
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
    for (const name of old.getAttributeNames()) {
      if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    patch(old, [...fresh.childNodes]);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  element.append(...nodes(children));
  return element;
}

/**
 * @param {Child[]} children
 * @returns {Node[]}
 */
function nodes(children) {
  return children.flatMap((child) => {
    if (typeof child !== "string") return child ? [child] : [];
    const text = child
      .replace(/[♣♦♥♠](?![\ufe0e\ufe0f])/g, "$&\ufe0e") // without the selector, phones draw a suit as an emoji
      .replace(/(\d) (kr\b)/g, "$1\u00a0$2"); // an amount stays on one line with its unit
    return text ? [document.createTextNode(text)] : [];
  });
}
