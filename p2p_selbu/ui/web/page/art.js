// Draws the cards, the suits and the icons. A card is 100 units wide and 140 high.

import { svg } from "./dom.js";

/** @type {Record<string, string>} Each is 100 units across, around its middle. */
const SUITS = {
  C: "M0-48A22 22 0 0 1 17-12A22 22 0 1 1 5 19Q7 38 18 48H-18Q-7 38-5 19A22 22 0 1 1-17-12A22 22 0 0 1 0-48Z",
  D: "M0-50Q17-22 39 0Q17 22 0 50Q-17 22-39 0Q-17-22 0-50Z",
  H: "M0 47C-14 24-46 6-46-21C-46-50-8-54 0-25C8-54 46-50 46-21C46 6 14 24 0 47Z",
  S: "M0-50C14-28 44-12 44 12C44 36 14 40 4 22Q6 39 17 48H-17Q-6 39-4 22C-14 40-44 36-44 12C-44-12-14-28 0-50Z",
};

/** @type {Record<string, [number[], number[]]>} The rows of the pips: in both outer columns, and in the middle. */
const PIPS = {
  2: [[], [-1, 1]],
  3: [[], [-1, 0, 1]],
  4: [[-1, 1], []],
  5: [[-1, 1], [0]],
  6: [[-1, 0, 1], []],
  7: [[-1, 0, 1], [-0.5]],
  8: [
    [-1, 0, 1],
    [-0.5, 0.5],
  ],
  9: [[-1, -1 / 3, 1 / 3, 1], [0]],
  T: [
    [-1, -1 / 3, 1 / 3, 1],
    [-2 / 3, 2 / 3],
  ],
};

/** @type {Record<string, { hat: string, hair: string }>} */
const COURT = {
  J: { hat: "M40 39Q38 28 52 29L66 23L61 33Q63 36 60 39Z", hair: "M39 38H61L63 50H37Z" },
  Q: { hat: "M41 38L38 29L45 33L50 25L55 33L62 29L59 38Z", hair: "M40 36H60Q63 48 67 60H33Q37 48 40 36Z" },
  K: { hat: "M39 38V25L45 31L50 24L55 31L61 25V38Z", hair: "M39 37H61L62 52L50 64L38 52Z" },
};

/** @type {Record<string, string>} Each is drawn with a line, in a square of 24 units. */
const ICONS = {
  chat: "M4 5H20V16H11L7 20V16H4Z",
  close: "M6 6L18 18M18 6L6 18",
  hint: "M9 17C9 14 6 13 6 9A6 6 0 0 1 18 9C18 13 15 14 15 17ZM10 21H14",
  last: "M11 4H20V17H11ZM11 8H7M4 11V20H14V17M4 11L7 8",
  menu: "M4 6H20M4 12H20M4 18H20",
  scores: "M3 20V12H9V20M9 20V5H15V20M15 20V15H21V20H3",
};

const UPSIDE_DOWN = "rotate(180 50 70)";
const PETALS = "M2-5V-27L21-46V-24ZM5-2H27L46-21H24Z"; // a quarter of the Selbu rose

/**
 * Draws a card by its code, such as `HT`, or the back of one.
 * The style sheet shows its `small` face where there is no room for the `full` one.
 * @param {string} code
 */
export function card(code) {
  const [suit = "", rank = ""] = code;
  const paper = svg("rect", { class: "paper", x: 1, y: 1, width: 98, height: 138, rx: 9 });
  const frame = {
    class: `card suit-${suit}`,
    viewBox: "0 0 100 140",
    "aria-hidden": "true",
    "data-key": code,
  };
  if (code === "back") {
    return svg(
      "svg",
      frame,
      paper,
      svg("rect", { class: "back", x: 7, y: 7, width: 86, height: 126, rx: 5 }),
      rose(),
    );
  }
  const corner = (/** @type {string} */ transform = "") =>
    svg("g", { transform: transform || undefined }, index(rank, 18, 32), pip(suit, 18, 48, 22));
  const full = svg("g", { class: "full" }, corner(), corner(UPSIDE_DOWN), ...middle(suit, rank));
  const small = svg("g", { class: "small" }, index(rank, 50, 62), pip(suit, 50, 102, 56));
  return svg("svg", frame, paper, full, small);
}

/** @param {string} letter */
export function suit(letter) {
  const frame = {
    class: `suit suit-${letter}`,
    viewBox: "0 0 100 100",
    "aria-hidden": "true",
    "data-key": letter,
  };
  return svg("svg", frame, pip(letter, 50, 50, 96));
}

/** @param {string} name */
export function icon(name) {
  const frame = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true", "data-key": name };
  return svg("svg", frame, svg("path", { d: ICONS[name] }));
}

/**
 * @param {string} rank
 * @param {number} x
 * @param {number} y
 */
function index(rank, x, y) {
  return rank === "T" ? svg("text", { class: "ten", x, y }, "10") : svg("text", { x, y }, rank);
}

/**
 * @param {string} letter
 * @param {number} x
 * @param {number} y
 * @param {number} size
 * @param {boolean} isTurned
 */
function pip(letter, x, y, size, isTurned = false) {
  const transform = `translate(${x} ${y}) scale(${size / 100}) rotate(${isTurned ? 180 : 0})`;
  return svg("path", { d: SUITS[letter], transform });
}

/**
 * Draws what lies between the corners: the pips, the ace's large one, or a figure with two heads.
 * @param {string} letter
 * @param {string} rank
 */
function middle(letter, rank) {
  const court = COURT[rank];
  if (court) {
    const figure = (/** @type {string} */ transform = "") =>
      svg(
        "g",
        { transform: transform || undefined },
        svg("path", { d: "M31 70V64Q35 55 50 54Q65 55 69 64V70Z" }),
        svg("path", { class: "gold", d: "M39 57L50 70L61 57L57 55L50 63L43 55Z" }),
        svg("path", { class: "hair", d: court.hair }),
        svg("ellipse", { class: "skin", cx: 50, cy: 45, rx: 7.5, ry: 9 }),
        svg("path", { class: "features", d: "M46 43.5h1.5M52.5 43.5h1.5M48 49.5q2 1.2 4 0" }),
        svg("path", { class: rank === "J" ? undefined : "gold", d: court.hat }),
      );
    return [
      svg("rect", { class: "panel", x: 31, y: 19, width: 38, height: 102, rx: 3 }),
      figure(),
      figure(UPSIDE_DOWN),
    ];
  }
  const [outer, inner] = PIPS[rank] ?? [];
  if (!outer || !inner) return [pip(letter, 50, 70, 46)];
  const size = outer.length > 2 ? 15 : 18;
  const at = (/** @type {number} */ x, /** @type {number} */ row) =>
    pip(letter, x, 70 + 39 * row, size, row > 0);
  return [...outer.flatMap((row) => [at(40, row), at(60, row)]), ...inner.map((row) => at(50, row))];
}

function rose() {
  const turns = [0, 90, 180, 270];
  const petals = turns.map((turn) => svg("path", { d: PETALS, transform: `rotate(${turn})` }));
  return svg("g", { class: "rose", transform: "translate(50 70) scale(0.75)" }, ...petals);
}
