// Draws a sheet: a page of lines, cards, grids and buttons. Every menu is one.

import * as art from "./art.js";
import { classes, html } from "./dom.js";

/** @import { Block, Button, Field, Line, Option, Sheet } from "./types.js" */

const FAN = ["CJ", "DQ", "SA", "HK", "back"];

/**
 * Draws a sheet's part that scrolls, and below it the part that stays.
 * @param {Sheet} sheet
 * @param {boolean} isDialog If so, the caller draws the title.
 */
export function sheetParts(sheet, isDialog) {
  const field = sheet.field && form(sheet.field);
  const isFirst = sheet.kind === "welcome";
  const banner = html(
    "div",
    { class: "banner" },
    (isFirst || sheet.kind === "message") && html("div", { class: "fan" }, ...FAN.map(art.card)),
    !isDialog && html("h1", {}, sheet.title),
    sheet.intro && html("p", { "aria-live": "polite" }, sheet.intro),
  );
  const body = html(
    "div",
    { class: `sheet ${sheet.kind}`, "data-key": sheet.kind, "data-end": sheet.kind === "end", tabindex: 0 },
    (!isDialog || sheet.intro) && banner,
    isFirst && field,
    ...(sheet.blocks ?? []).map(block),
  );
  const below = [...(sheet.buttons ?? []).map(button), ...(field && !isFirst ? [field] : [])];
  return [body, below.length > 0 && html("div", { class: "below", "data-key": "below" }, ...below)];
}

/** @param {Block} shown */
export function block(shown) {
  const { heading, lines, cards, grid, buttons } = shown;
  return html(
    "div",
    { class: "block" },
    heading && html("h2", {}, heading),
    cards && html("div", { class: "cards" }, ...cards.map(figure)),
    grid && table(grid, heading),
    lines && html("div", { class: "lines" }, ...lines.map((each) => line("p", each))),
    buttons && html("div", { class: "buttons" }, ...buttons.map(button)),
    shown.switch &&
      html("div", { class: "switch", role: "group", "aria-label": heading }, ...shown.switch.map(setting)),
  );
}

/** @param {Button} shown */
export function button(shown) {
  const { label, choice, about, tone, icon, badge, language } = shown;
  return html(
    "button",
    {
      class: classes(icon ? "tool" : "button", tone),
      lang: language,
      "aria-label": icon && (badge ? `${label}: ${badge}` : label),
      "data-key": choice ?? language,
      "data-choice": choice,
      "data-language": language,
    },
    icon ? art.icon(icon) : label,
    about && html("small", {}, about),
    badge ? html("span", { class: "badge", "aria-hidden": "true" }, `${badge}`) : undefined,
  );
}

/**
 * @param {string} tag
 * @param {Line} shown
 */
export function line(tag, { text, lead, note, tone }) {
  const parts = [lead && html("b", {}, lead), lead && text && " ", text, note && html("small", {}, note)];
  return html(tag, { class: tone }, ...parts);
}

/** @param {Button} shown */
function setting(shown) {
  const element = button(shown);
  element.setAttribute("aria-pressed", `${shown.tone === "main"}`);
  return element;
}

/** @param {Option} card */
function figure({ value, label, note, is_lit }) {
  const picture = html(
    "div",
    { class: classes(is_lit && "lit"), role: "img", "aria-label": label },
    art.card(value),
  );
  return html("figure", {}, picture, note && html("figcaption", {}, note));
}

/**
 * @param {Line[][]} grid
 * @param {string} [heading]
 */
function table([head = [], ...rows], heading) {
  const top = html("thead", {}, html("tr", {}, ...head.map((cell) => line("th", cell))));
  const body = rows.map((row) => html("tr", {}, ...row.map((cell) => line("td", cell))));
  const frame = { class: "grid", tabindex: 0, role: "group", "aria-label": heading };
  return html("div", frame, html("table", {}, top, html("tbody", {}, ...body)));
}

/** @param {Field} field */
function form({ name, label, limit, button: send }) {
  const input = html("input", {
    name,
    "aria-label": label,
    placeholder: label,
    maxlength: limit,
    required: true,
    autocomplete: name === "name" ? "given-name" : "off",
    autocapitalize: name === "name" ? "words" : "sentences",
    enterkeyhint: "send",
  });
  return html(
    "form",
    { "data-sends": send.choice },
    input,
    html("button", { class: "button main" }, send.label),
  );
}
