"""Works out where each part of the table lies, for a window of any size and two to ten seats."""

from dataclasses import dataclass
from functools import lru_cache

from p2p_selbu.ui.tui.draw.canvas import Box
from p2p_selbu.ui.tui.draw.cards import card_width

MIN_WIDTH, MIN_HEIGHT = 60, 22

_SIDEBAR_FROM = 112
_MAX_TABLE = 118
_PLATE_ROWS = 2
_WIDEST_PLATE = 34
# The heights of a played card and of one in the hand, largest first.
_CARD_HEIGHTS = ((7, 7), (5, 7), (5, 5), (3, 5), (3, 4), (3, 3))
# By number of seats: how many sit along the near edge, whether the two ends are used, and how many opposite.
_SEATING = {
    2: (1, False, 1), 3: (1, False, 2), 4: (1, True, 1), 5: (1, True, 2), 6: (3, False, 3),
    7: (3, False, 4), 8: (3, False, 5), 9: (5, False, 4), 10: (5, False, 5),
}  # fmt: skip
_ENDS_FROM = 78  # in a narrower window, seats at the ends would leave too little felt
_NARROW_SEATING = {**_SEATING, 4: (1, False, 3), 5: (3, False, 2)}


@dataclass(frozen=True, slots=True)
class SeatLayout:
    """Where the parts of one seat lie."""

    plate: Box  # all the room that there is for name, bid, tricks and total
    tag: Box  # one line beside the plate
    card: Box
    space: Box  # the card's place and the felt to each side of it
    button: Box  # for the dealer


@dataclass(frozen=True, slots=True)
class Layout:
    """Where the parts of the table screen lie."""

    felt: Box
    middle: Box  # the felt between the cards
    places: tuple[SeatLayout, ...]  # clockwise from the viewer's
    prompt: Box
    hand: Box  # a row higher than its cards, which stand in two heights
    notes: Box
    sidebar: Box | None


@lru_cache(maxsize=8)
def layout(w: int, h: int, seats: int) -> Layout:
    side = min(44, w // 4 + 2) if w >= _SIDEBAR_FROM else 0
    across = min(w - side - 2 * bool(side), _MAX_TABLE)
    x = (w - side - across) // 2
    notes = 2 if h >= 24 else 1
    fixed = 2 + 2 * _PLATE_ROWS + 4 + 2 + notes  # bars, plates, the felt's rim and middle, prompt, lift
    played, held = next(
        (played, held)
        for played, held in _CARD_HEIGHTS
        if (played == held == 3)
        or (fixed + 2 * played + held + (played - 3) <= h and 10 * (card_width(held) + 1) <= across)
    )
    spare = h - fixed - 2 * played - held
    # Spare rows go in turn to the felt, around the prompt, and above the table.
    above_prompt, below_prompt, top = (int(spare >= least) for least in (2, 3, 5))
    spare -= above_prompt + below_prompt + top
    depth = min(spare, 7)
    y = 1 + top + (spare - depth) // 2

    near, ends, far = (_SEATING if across >= _ENDS_FROM else _NARROW_SEATING)[seats]
    plate = min(22, across // 5 - 1)  # at the ends
    indent = plate + 1 if ends else across // 8 if seats < 4 else 0 if far > 3 else across // 16
    felt = Box(x + indent, y + _PLATE_ROWS, across - 2 * indent, 2 * played + 4 + depth)
    inner = felt.inset(2, 1 + (depth >= 4))
    middle = Box(inner.x, inner.y + played, inner.w, inner.h - 2 * played)

    near_row = _row(felt, near, inner.bottom - played, played, is_far=False)
    between_ends = felt.centred(max(far * 20, felt.w - 2 * card_width(played) - 12), felt.h)
    far_row = _row(between_ends if ends else felt, far, inner.y, played, is_far=True)
    left, right = ([_end(felt, plate, played, is_left=side)] if ends else [] for side in (True, False))
    places = (*near_row[near // 2 :: -1], *left, *far_row, *right, *near_row[: near // 2 : -1])
    prompt = Box(x + 1, felt.bottom + _PLATE_ROWS + above_prompt, across - 2)
    hand = Box(x, prompt.bottom + below_prompt, across, held + 1)
    return Layout(
        felt=felt,
        middle=middle.inset(card_width(played) + 2) if ends else middle,
        places=places,
        prompt=prompt,
        hand=hand,
        notes=Box(x + 1, hand.bottom, across - 2, notes),
        sidebar=Box(w - side, 1 + top, side - 1, h - 2 - 2 * top) if side else None,
    )


def _row(felt: Box, count: int, y: int, height: int, *, is_far: bool) -> list[SeatLayout]:
    plate = min(_WIDEST_PLATE, felt.w // count - 1)
    places = []
    for place in range(count):
        x = felt.x + ((2 * place + 1) * felt.w - count * plate) // (2 * count)
        space = Box(x, y, plate, height)
        card = space.centred(card_width(height), height)
        # The button lies on the side where it cannot be taken for a neighbour's.
        to_the_right = (count, place) == (2, 1)
        places.append(
            SeatLayout(
                plate=Box(x, felt.y - _PLATE_ROWS if is_far else felt.bottom, plate, _PLATE_ROWS),
                tag=Box(x, felt.y if is_far else felt.bottom - 1, plate),
                card=card,
                space=space,
                button=Box(
                    card.right + 1 if to_the_right else max(felt.x, card.x - 4),
                    y if is_far else card.bottom - 1,
                    3,
                ),
            )
        )
    return places


def _end(felt: Box, plate: int, height: int, *, is_left: bool) -> SeatLayout:
    w = card_width(height)
    y = felt.centred(w, height).y
    card = Box(felt.x + 3 if is_left else felt.right - 3 - w, y, w, height)
    box = Box(felt.x - plate - 1 if is_left else felt.right + 1, y + (height - 3) // 2, plate, _PLATE_ROWS)
    space = card.centred(9, height)
    return SeatLayout(box, box.row(_PLATE_ROWS), card, space, card.row(height).centred(3, 1))
