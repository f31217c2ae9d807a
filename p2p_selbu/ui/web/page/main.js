// Shows the laptop's latest view, and sends back what is tapped. The page has no rules and no texts of its own.

import { html, part, patch } from "./dom.js";
import { follow, send } from "./link.js";
import { withMotion } from "./motion.js";
import { button, line, sheetParts } from "./sheet.js";
import { fitFelt, tableParts } from "./table.js";

/** @import { Sheet, Tone, View } from "./types.js" */

const DOUBLE_TAP_MS = 350;
const REACTION_MS = 500;
const SLIP_PX = 24;
const main = part("main");

/** @type {View | undefined} */
let view;
/** @type {string | undefined} The card or bid that was tapped, and that the confirm button would play. */
let chosen;
/** @type {Element | null} What had the focus before the dialog. */
let opener = null;
let isLive = false;
let isSending = false;
let lastTap = { at: -Infinity, x: 0, y: 0 };
let hasActed = false; // and so the next view shows the player's own doing
/** @type {{ until: number, places: Map<Element, DOMRect> }[]} Where the buttons were, before each view that came unasked. */
let replaced = [];

/** @param {View} next */
function show(next) {
  const before = view;
  // A dialog drops the choice too, so that a second tap on its buttons cannot fall through and play.
  if (next.question !== before?.question || next.dialog) chosen = undefined;
  view = next;
  isLive = true;
  if (next.dialog && !before?.dialog) opener = document.activeElement;
  const log = document.querySelector(".chat");
  const followsChat = !log || log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  notePlaces(before);
  withMotion(draw);
  if (followsChat) document.querySelector(".chat")?.scrollTo(0, Number.MAX_SAFE_INTEGER);
  if (next.dialog?.title !== before?.dialog?.title) {
    const target = next.dialog ? document.querySelector("[role=dialog]") : opener;
    if (target instanceof HTMLElement) target.focus({ preventScroll: true });
  }
  if (next.spoken && next.spoken !== before?.spoken) {
    const earlier = [...part("spoken").children].slice(-3);
    for (const old of [...part("spoken").children]) if (!earlier.includes(old)) old.remove();
    part("spoken").append(html("p", {}, next.spoken));
  }
  if (next.table?.confirm && !before?.table?.confirm && navigator.userActivation?.hasBeenActive) {
    navigator.vibrate?.(60);
  }
}

/** @param {View} [shown] The view that is about to be replaced. */
function notePlaces(shown) {
  const now = performance.now();
  const buttons = [...(shown?.dialog ? part("dialog") : main).querySelectorAll("button")];
  const places = new Map(buttons.map((each) => [each, each.getBoundingClientRect()]));
  replaced = hasActed
    ? []
    : [...replaced.filter(({ until }) => until > now), { until: now + REACTION_MS, places }];
  hasActed = false;
}

function lost() {
  isLive = false;
  draw();
}

function draw() {
  if (!view) return;
  const { table, sheet, dialog, tools = [] } = view;
  const turn = table?.confirm && table.prompt?.lead;
  document.documentElement.lang = view.language;
  document.title = turn ? `▶ ${turn} · ${view.title}` : view.title;
  const title = table ? html("h1", {}, view.title) : html("span", { class: "logo" });
  const bar = html("div", { class: "bar", "data-key": "bar" }, title, ...tools.map(button));
  const options = [...(table?.bids ?? []), ...(table?.hand ?? [])];
  const picked = options.find((each) => each.value === chosen && each.confirm);
  main.classList.toggle("table", Boolean(table));
  main.toggleAttribute("inert", Boolean(dialog));
  patch(main, [bar, ...(table ? tableParts(table, picked, isLive) : sheet ? sheetParts(sheet, false) : [])]);
  patch(part("dialog"), dialog ? dialogParts(dialog, view, turn) : []);
  const toast = isLive
    ? view.toast
    : { text: view.offline, tone: /** @type {Tone} */ (table ? "bad" : "quiet") };
  patch(part("toast"), [toast && line("p", toast)]);
  fitFelt(main);
}

/**
 * @param {Sheet} dialog
 * @param {View} shown
 * @param {string} [turn] The words for "your turn", if it is, since the dialog covers the hand.
 */
function dialogParts(dialog, { close }, turn) {
  const top = html(
    "div",
    { class: "top", "data-key": "top" },
    html("h1", { id: "dialog-title" }, dialog.title),
    turn && html("span", { class: "flag main", role: "status" }, turn),
    close && button(close),
  );
  const frame = { role: "dialog", "aria-modal": "true", "aria-labelledby": "dialog-title", tabindex: -1 };
  return [
    html("div", { class: "shade", "data-choice": close?.choice }),
    html("div", { ...frame, "data-key": dialog.title }, top, ...sheetParts(dialog, true)),
  ];
}

/**
 * Sends a choice, and returns whether the laptop took it.
 * @param {string} choice
 * @param {string} text
 */
async function act(choice, text = "") {
  hasActed = true;
  const answer = await send({ choice, question: view?.question ?? 0, text });
  if (typeof answer === "boolean") {
    if (!answer) connect();
    return answer;
  }
  if ("go" in answer) {
    location.replace(answer.go + location.hash);
    await new Promise((leave) => addEventListener("pagehide", leave));
  } else {
    show(answer);
  }
  return false;
}

function connect() {
  follow(show, lost);
}

/**
 * Whether this is the second half of a double tap, which may slip, or land on what the first half put there.
 * @param {MouseEvent} tap
 */
function isEcho({ timeStamp, clientX, clientY, detail }) {
  const { at, x, y } = lastTap;
  return detail > 0 && timeStamp - at < DOUBLE_TAP_MS && Math.hypot(clientX - x, clientY - y) < SLIP_PX;
}

/**
 * Whether another button stood under this tap until a moment ago, too lately for a person to have noticed.
 * @param {MouseEvent} tap
 * @param {Element} target
 */
function isStale({ clientX: x, clientY: y, detail }, target) {
  return replaced.some(({ until, places }) => {
    const meant = [...places].filter(
      ([, box]) => box.left <= x && x < box.right && box.top <= y && y < box.bottom,
    );
    return detail > 0 && performance.now() < until && meant.length > 0 && !new Map(meant).has(target);
  });
}

document.addEventListener("click", (tap) => {
  const target = tap.target instanceof Element && tap.target.closest("button:enabled, .shade");
  if (!(target instanceof HTMLElement)) return;
  const { card, bid, confirm, choice, language } = target.dataset;
  const isRepeat = isEcho(tap);
  lastTap = { at: tap.timeStamp, x: tap.clientX, y: tap.clientY };
  if (card ?? bid) {
    chosen = card ?? bid;
    draw();
  } else if (confirm !== undefined && chosen && !isRepeat) {
    act(`move:${chosen}`);
    chosen = undefined;
    draw();
  } else if (choice && !isRepeat && !isStale(tap, target)) {
    act(choice);
  } else if (language) {
    history.replaceState(null, "", `#${language}`);
    connect();
  }
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (isSending) return;
  isSending = true;
  if (await act(form.dataset.sends ?? "", form.querySelector("input")?.value)) form.reset();
  isSending = false;
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && view?.close?.choice) act(view.close.choice);
});

// A phone that wakes may hold a connection that is long dead, so it does not wait to find out.
document.addEventListener("visibilitychange", () => document.hidden || connect());
addEventListener("online", connect);
addEventListener("offline", connect);
addEventListener("resize", () => fitFelt(main));
connect();
