// The shapes of what the laptop sends. `ui/web/view.py` defines and explains them.

/**
 * @typedef {"main" | "good" | "bad" | "quiet"} Tone
 *
 * @typedef {object} Button
 * @property {string} label
 * @property {string} [choice]
 * @property {string} [about]
 * @property {Tone} [tone]
 * @property {string} [icon]
 * @property {number} [badge]
 * @property {string} [language]
 *
 * @typedef {object} Line
 * @property {string} text
 * @property {string} [lead]
 * @property {string} [note]
 * @property {Tone} [tone]
 *
 * @typedef {object} Option
 * @property {string} value
 * @property {string} label
 * @property {string} [confirm]
 * @property {string} [mark]
 * @property {string} [note]
 * @property {boolean} [is_lit]
 *
 * @typedef {object} Block
 * @property {string} [heading]
 * @property {Line[]} [lines]
 * @property {Option[]} [cards]
 * @property {Line[][]} [grid]
 * @property {Button[]} [buttons]
 * @property {Button[]} [switch]
 *
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {number} limit
 * @property {Button} button
 *
 * @typedef {object} Sheet
 * @property {string} kind
 * @property {string} title
 * @property {Block[]} [blocks]
 * @property {Button[]} [buttons]
 * @property {Field} [field]
 * @property {string} [intro]
 *
 * @typedef {object} Place
 * @property {string} name
 * @property {string} total
 * @property {string} label
 * @property {string} [progress]
 * @property {string} [words]
 * @property {Line} [flag]
 * @property {Tone} [tone]
 * @property {string} [dealer]
 * @property {Option} [card]
 * @property {Line} [chip]
 *
 * @typedef {object} Table
 * @property {Place[]} seats
 * @property {number} hand_size
 * @property {Option[]} [trumps]
 * @property {string} [facts]
 * @property {string} [caption]
 * @property {string} [shout]
 * @property {Block[]} [alerts]
 * @property {string} [need]
 * @property {Line} [prompt]
 * @property {string} [confirm]
 * @property {Button} [hint]
 * @property {Option[]} [bids]
 * @property {Option[]} [hand]
 *
 * @typedef {object} View
 * @property {string} language
 * @property {string} title
 * @property {string} offline
 * @property {number} [question]
 * @property {Button[]} [tools]
 * @property {Sheet} [sheet]
 * @property {Table} [table]
 * @property {Sheet} [dialog]
 * @property {Button} [close]
 * @property {Line} [toast]
 * @property {string} [spoken]
 */

export {};
