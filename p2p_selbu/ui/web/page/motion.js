// Moves the cards between two views: from the deck to the hand, to the trick, and to whoever takes it.

import { part } from "./dom.js";

const EASE = "cubic-bezier(0.2, 0.8, 0.3, 1)";
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Calls `redraw`, and then moves each card from where it was to where it is.
 * @param {() => void} redraw
 */
export function withMotion(redraw) {
  if (stillness.matches || document.hidden) return redraw();
  const before = new Map(
    faces().map((face) => [face.dataset.face, { face, box: boxOf(face), wasLaid: isLaid(face) }]),
  );
  const winner = document.querySelector(".felt .lit")?.closest(".seat");
  redraw();
  const felt = document.querySelector(".felt");
  if (!felt) return;
  let dealt = 0;
  for (const face of faces()) {
    const old = before.get(face.dataset.face);
    if (old?.face === face) continue;
    if (old) slide(face, old.box, 1, 0);
    else if (isLaid(face)) slide(face, homeOf(face.closest(".seat") ?? felt), 0, 0);
    else slide(face, boxOf(felt), 0, 25 * dealt++);
  }
  for (const { face, box, wasLaid } of before.values()) {
    if (wasLaid && !face.isConnected && winner?.isConnected) sweep(face, box, homeOf(winner));
  }
}

function faces() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("main [data-face]"))];
}

/** @param {Element} face */
function isLaid(face) {
  return face.classList.contains("laid");
}

/** @param {Element} element */
function boxOf(element) {
  return element.getBoundingClientRect();
}

/**
 * Finds where a seat's cards come from, and where its tricks go.
 * @param {Element} seat
 */
function homeOf(seat) {
  return boxOf(seat.querySelector(".plate") ?? document.querySelector(".plate.own") ?? seat);
}

/**
 * @param {DOMRect} from
 * @param {DOMRect} to
 */
function shift(from, to) {
  const x = to.left + to.width / 2 - from.left - from.width / 2;
  const y = to.top + to.height / 2 - from.top - from.height / 2;
  return `translate(${x}px, ${y}px)`;
}

/**
 * @param {HTMLElement} face
 * @param {DOMRect} from
 * @param {number} opacity 1 for a card that was on view, and 0 for one that appears.
 * @param {number} delay
 */
function slide(face, from, opacity, delay) {
  const box = boxOf(face);
  const size = opacity ? `scale(${from.width / box.width})` : "scale(0.5) rotate(-14deg)";
  const start = { transform: `${shift(box, from)} ${size}`, opacity, offset: 0 };
  face.animate([start], { duration: 300, delay, easing: EASE, fill: "backwards" });
}

/**
 * Puts a card that has left the page back where it was, and moves it off to the trick's winner.
 * @param {HTMLElement} face
 * @param {DOMRect} from
 * @param {DOMRect} to
 */
function sweep(face, from, to) {
  Object.assign(face.style, { left: `${from.left}px`, top: `${from.top}px`, width: `${from.width}px` });
  part("flying").append(face);
  const end = { transform: `${shift(from, to)} scale(0.4)`, opacity: 0 };
  const moving = face.animate([{ opacity: 1, offset: 0.6 }, end], { duration: 420, easing: "ease-in-out" });
  moving.onfinish = moving.oncancel = () => face.remove();
}
