"""Exercises made of several turns: ground reference maneuvers, holds and lazy eights."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from flightlake.caching import cached
from flightlake.numerics.statistics import median
from flightlake.reference.catalogue.situation import Seconds, Situation, Turn
from flightlake.reference.catalogue.training import lazy_eight
from flightlake.reference.catalogue.turning import kind_of_turn

# The definition's 500 to 1,200 ft, with room for the error of an estimated height.
_LOWEST_FT, _HIGHEST_FT = 400, 1300
_HALF_CIRCLE_DEG, _CIRCLE_DEG = 135, 335
# Eights on pylons have a straight between the pylons, and a lazy eight may pause.
_STRAIGHT_S, _PAUSE_S = 30, 60
_STANDARD_RATE_DPS = 3
# A wind correction can shorten a hold's half circle to this.
_HOLDING_TURN_DEG = 115
_SHORTEST_LEG_S, _LONGEST_LEG_S = 15, 330


def _chains(turns: Iterable[Turn], follows: Callable[[Turn, Turn], bool]) -> list[list[Turn]]:
    chains: list[list[Turn]] = []
    for turn in turns:
        if not chains or not follows(chains[-1][-1], turn):
            chains.append([])
        chains[-1].append(turn)
    return chains


def _reverses(first: Turn, second: Turn, within_s: float) -> bool:
    return first.turned_deg * second.turned_deg < 0 and second.first - first.last <= within_s


@cached
def _wide_turns(situation: Situation) -> list[Turn]:
    """Of about half a circle or more. Upwind of a point, the wings may be level for a while."""

    def resumes(first: Turn, second: Turn) -> bool:
        return first.turned_deg * second.turned_deg > 0 and second.first - first.last <= 12

    turns = []
    for chain in _chains(situation.turns, resumes):
        joined = Turn(chain[0].first, chain[-1].last, sum(each.turned_deg for each in chain))
        turns += [joined] if abs(joined.turned_deg) >= 1.5 * _CIRCLE_DEG else chain
    return [turn for turn in turns if abs(turn.turned_deg) >= _HALF_CIRCLE_DEG]


def _steep(situation: Situation, turn: Turn) -> bool:
    return kind_of_turn(situation.stretch((turn.first, turn.last))) == "steep_turn"


def ground_reference(situation: Situation) -> list[Seconds]:
    def low_and_level(turn: Turn) -> bool:
        part = slice(turn.first, turn.last + 1)
        height_ft = median(situation.height_ft[part])
        return bool(
            not (height_ft < _LOWEST_FT or height_ft > _HIGHEST_FT)
            and situation.aloft[part].mean() > 0.5
            and np.ptp(np.quantile(situation.altitude[part], [0.1, 0.9])) < 300
            and (abs(turn.turned_deg) < _CIRCLE_DEG or not _steep(situation, turn))
        )

    def alike(first: Turn, second: Turn) -> bool:
        """A turn that leads into circles round a point is no half of an S."""
        smaller, larger = sorted(abs(each.turned_deg) for each in (first, second))
        return _reverses(first, second, _STRAIGHT_S) and (larger < 360 or smaller >= _CIRCLE_DEG)

    found = []
    for chain in _chains(filter(low_and_level, _wide_turns(situation)), alike):
        first, last = chain[0].first, chain[-1].last
        if np.isnan(situation.height_ft[first]):
            # Clearing turns and orbits have the same shapes, but do not go on as long.
            enough = len(chain) >= 4
        else:
            enough = len(chain) >= 2 or abs(chain[0].turned_deg) >= _CIRCLE_DEG
        if enough:
            found.append((first, last))
    return found


def kind_of_ground_reference(situation: Situation, part: slice) -> str | None:
    turns = [t for t in _wide_turns(situation) if part.start <= (t.first + t.last) / 2 < part.stop]
    if not turns:
        return None
    # An S reverses after half a circle. An eight must turn further, to cross its own track.
    # The last turn often runs on to the heading that the pilot leaves on.
    usual_deg = median(np.abs([turn.turned_deg for turn in turns[:-1] or turns]))
    if usual_deg >= _CIRCLE_DEG:
        return "turns_around_a_point"
    return "s_turns" if usual_deg < 210 else "eights_on_pylons"


def holds(situation: Situation) -> list[Seconds]:
    """Half turns to one side with legs between them, and the turns of the entry before them."""

    def gentle(turn: Turn) -> bool:
        part = slice(turn.first, turn.last + 1)
        return bool(
            abs(turn.turned_deg) <= 290
            and median(np.abs(situation.bank[part])) < 32
            and situation.aloft[part].mean() > 0.5
            and not median(situation.height_ft[part]) < 900
        )

    def after_a_leg(first: Turn, second: Turn) -> bool:
        leg = slice(first.last, second.first)
        if not _SHORTEST_LEG_S <= second.first - first.last <= _LONGEST_LEG_S:
            return False
        # Clearing turns have exercises between them, and a hold has steady flight.
        speed_kt = situation.speed_kt[leg]
        return bool(
            first.turned_deg * second.turned_deg > 0
            and situation.aloft[leg].mean() > 0.5
            and np.ptp(situation.heading[leg]) < 100
            and speed_kt.min() > 0.7 * speed_kt.max()
            and np.abs(situation.bank[leg]).max() < 35
        )

    turns = [t for t in situation.turns if abs(t.turned_deg) >= _HOLDING_TURN_DEG and gentle(t)]
    found: list[Seconds] = []
    for chain in _chains(turns, after_a_leg):
        if len(chain) < 2:
            continue
        longest_s = max(second.first - first.last for first, second in pairwise(chain))
        earliest = max(chain[0].first - 2.5 * longest_s - 60, found[-1][1] if found else 0)
        flown = list(chain)
        for turn in reversed([each for each in situation.turns if each.last <= chain[0].first]):
            apart_s = flown[0].first - turn.last
            if turn.first < earliest or apart_s > 1.2 * longest_s or not gentle(turn):
                break
            flown.insert(0, turn)
        # Two clearing turns can look like one circuit, but are brisker and have no entry.
        wide = [each for each in flown if abs(each.turned_deg) >= _HOLDING_TURN_DEG]
        rate_dps = max(abs(each.turned_deg) / (each.last - each.first) for each in wide)
        if len(chain) >= 3 or (len(wide) >= 3 and rate_dps < 1.2 * _STANDARD_RATE_DPS):
            found.append((flown[0].first, chain[-1].last))
    return found


def lazy_eights(situation: Situation) -> list[Seconds]:
    """A series of halves is paired to give the most eights, and then the fewest pauses."""
    turns = [each for each in situation.turns if 100 <= abs(each.turned_deg) <= 250]
    # The best score and its eights, among the turns up to the last but one and up to the last.
    before: tuple[float, list[Seconds]] = (0, [])
    best = before
    for one, two in pairwise(turns):
        seconds, pause = (one.first, two.last), situation.pitch[one.last + 5 : two.first - 5]
        steady = len(pause) == 0 or np.ptp(pause) <= 15
        flown = _reverses(one, two, _PAUSE_S) and steady and lazy_eight(situation.stretch(seconds))
        paired = before[0] + (0.9 if len(pause) else 1), [*before[1], seconds]
        before, best = best, paired if flown and paired[0] > best[0] else best
    return best[1]


def chandelle_candidates(situation: Situation) -> list[Seconds]:
    """Each turn of about half a circle."""
    return [(t.first, t.last) for t in situation.turns if 120 <= abs(t.turned_deg) <= 230]
