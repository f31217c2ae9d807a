// Draws a game under way: the seats around the felt, and below them our own seat, the prompt and the hand.

import * as art from "./art.js";
import { classes, html } from "./dom.js";
import { block, button, line } from "./sheet.js";

/** @import { Line, Option, Place, Table } from "./types.js" */

const ROW = 7; // so many targets of 44 px fit across the narrowest phone
const SMALLEST = 26; // the width of a card on the felt, in px
const CARD_SHAPE = 1.4; // its height over its width

/**
 * @param {Table} table
 * @param {Option | undefined} chosen The card or bid that was tapped, and is not yet confirmed.
 * @param {boolean} isLive Whether the laptop can be reached.
 */
export function tableParts(table, chosen, isLive) {
  const { trumps = [], alerts = [], bids = [], hand = [] } = table;
  const facts = html(
    "div",
    { class: "facts", "data-key": "facts" },
    ...trumps.map(trump),
    html("p", {}, table.facts),
  );
  const mayGiveWay = bids.length > ROW && alerts.every(({ lines }) => lines?.[0]?.tone === "quiet");
  const news = html(
    "div",
    { class: classes("alerts", mayGiveWay && "gives-way"), "data-key": "alerts", "aria-live": "polite" },
    ...alerts.map(block),
  );

  /** @type {(kind: "bid" | "card", options: Option[], rows: number) => HTMLElement} */
  const choices = (kind, options, rows) => {
    const buttons = options.map((each) => option(kind, each, each === chosen, isLive));
    const split = rows > 1 && buttons.length > ROW ? Math.floor(buttons.length / 2) : 0;
    const parts = [buttons.slice(0, split), buttons.slice(split)].filter((row) => row.length > 0);
    const attributes = {
      class: classes(`${kind}s-held`, rows > 1 && "two-rows", rows === 0 && "none"),
      "data-key": kind,
    };
    return html("div", attributes, ...parts.map((row) => html("div", { class: "row" }, ...row)));
  };
  const confirm =
    table.confirm &&
    html(
      "button",
      { class: "button main", "data-confirm": true, "data-key": "confirm", disabled: !(chosen && isLive) },
      chosen?.confirm ?? table.confirm,
    );
  const prompt = html("div", { class: "words", role: "status" }, table.prompt && line("p", table.prompt));
  const dock = html(
    "div",
    { class: classes("dock", table.confirm && "asked", bids.length === 0 && "playing"), "data-key": "dock" },
    table.seats[0] && ownPlate(table.seats[0], table.need),
    html("div", { class: "prompt", "data-key": "prompt" }, prompt, table.hint && button(table.hint), confirm),
    bids.length > 0 && choices("bid", bids, Math.ceil(bids.length / ROW)),
    choices("card", hand, Math.ceil(table.hand_size / ROW)),
  );
  return [facts, news, felt(table), dock];
}

/**
 * Gives the cards on the felt the largest size that fits, with a seat's plate above its card or beside it.
 * Safari 15 has no container queries, so the style sheet cannot work this out.
 * @param {HTMLElement} main
 */
export function fitFelt(main) {
  const cloth = main.querySelector(".felt");
  if (!cloth) return;
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const isListed = innerWidth < 17 * rem || innerHeight < 17 * rem;
  main.classList.toggle("listed", isListed);
  const [width, height] = [cloth.clientWidth - 12, cloth.clientHeight - 12];
  const rows = cloth.querySelectorAll(".left .seat").length;
  const plate = 3.4 * rem;
  const middle =
    (cloth.querySelector(".middle .plate") ? (height - plate - 2 * rem) / 2 : height / 2) / CARD_SHAPE;
  const above = Math.min(middle, width / 4.4, (height / rows - plate - 6) / CARD_SHAPE);
  const beside = Math.min(
    middle,
    width * 0.22,
    (width - 3 * 4.5 * rem) / 2 - 4,
    (height / rows - 4) / CARD_SHAPE,
  );
  const isBeside = !isListed && (beside > 1.3 * above || above < SMALLEST); // which leaves less for the names
  const size = isListed ? 56 : Math.max(SMALLEST, Math.min(isBeside ? beside : above, 130));
  main.style.setProperty("--card", `${Math.floor(size)}px`);
  main.classList.toggle("beside", isBeside);
  main.classList.toggle("small-cards", size < 52);
}

/** @param {Option} shown */
function trump({ value, label, note }) {
  return html("span", { class: "trump", role: "img", "aria-label": label }, note, value && art.suit(value));
}

/** @param {Table} table */
function felt({ seats, caption, shout }) {
  const [own, ...others] = seats.map((place, at) => seat(place, at === 0));
  const side = Math.floor(others.length / 2);
  const middle = html(
    "div",
    { class: "middle" },
    others.length % 2 === 1 ? others[side] : html("div", { class: "nobody", "data-key": "nobody" }),
    html("p", { class: "caption" }, caption),
    own,
  );
  return html(
    "div",
    { class: `felt rows-${side}`, "data-key": "felt" },
    html("div", { class: "left" }, ...others.slice(0, side)),
    middle,
    html("div", { class: "right" }, ...others.slice(others.length - side)),
    shout && html("p", { class: "shout", "data-key": shout }, shout),
  );
}

/**
 * @param {Place} place
 * @param {boolean} isOwn Our own plate is not on the felt, but above the hand.
 */
function seat(place, isOwn) {
  const { card, chip } = place;
  const laid =
    card &&
    html(
      "div",
      { class: classes("laid", card.is_lit && "lit"), "data-key": card.value, "data-face": card.value },
      art.card(card.value),
      card.note && html("small", {}, card.note),
    );
  const slot = html(
    "div",
    { class: classes("slot", place.tone), "data-key": "slot" },
    laid,
    chip && token(chip),
  );
  const attributes = { class: classes("seat", isOwn && "own"), role: "img", "aria-label": place.label };
  return html("div", { ...attributes, "data-key": place.name }, !isOwn && plate(place), slot);
}

/**
 * Draws a bid or a round's points. Its key changes with its side, so that it turns over.
 * @param {Line} chip
 */
function token({ text, tone }) {
  return html("span", { class: classes("chip", tone), "data-key": `${tone} ${text}` }, text);
}

/** @param {Place} place */
function plate(place) {
  return html(
    "div",
    { class: classes("plate", place.tone), "data-key": "plate" },
    html("b", { class: "name" }, place.name),
    html("span", { class: "figures" }, progress(place), html("span", { class: "total" }, place.total)),
    html("small", { class: "about" }, place.words),
    ...marks(place),
  );
}

/**
 * @param {Place} place
 * @param {string} [need]
 */
function ownPlate(place, need) {
  const name = html("b", { class: "name" }, place.name);
  return html(
    "div",
    { class: classes("plate own", place.tone), "data-key": "own" },
    progress(place),
    need ? html("span", { class: "need" }, need) : name,
    ...marks(place),
    html("span", { class: "total", "data-key": "total" }, place.total),
  );
}

/** @param {Place} place */
function progress({ progress: text = "" }) {
  return html(
    "span",
    { class: classes("progress", /^\d/.test(text) && "count"), "data-key": "progress" },
    text,
  );
}

/** @param {Place} place */
function marks({ dealer, flag }) {
  return [
    dealer && html("span", { class: "dealer", "data-key": "dealer", "aria-hidden": "true" }, dealer),
    flag && html("span", { class: classes("flag", flag.tone), "data-key": "flag" }, flag.text),
  ];
}

/**
 * @param {"bid" | "card"} kind
 * @param {Option} shown
 * @param {boolean} isChosen
 * @param {boolean} isLive
 */
function option(kind, { value, label, confirm, mark, is_lit }, isChosen, isLive) {
  const attributes = {
    class: classes(isChosen && "chosen", is_lit && "hinted"),
    disabled: !(confirm && isLive),
    "aria-pressed": `${isChosen}`,
    "data-key": value,
    [`data-${kind}`]: value,
  };
  if (kind === "bid") return html("button", attributes, value);
  const face = html(
    "span",
    { "data-face": value, role: "img", "aria-label": label },
    art.card(value),
    mark && html("span", { class: "mark" }, mark),
  );
  return html("button", attributes, face);
}
