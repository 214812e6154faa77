"""What one look says for or against a track, in log odds."""

import math
from dataclasses import dataclass

from gasleak_ros.detect.finder import APART_CELLS, Sighting
from gasleak_ros.detect.track import Track

# Gas that comes out from behind a pipe looks much like a second source.
DOWNSTREAM_SCORE = 0.95
# So does a stray wisp of a known leak, drifting past the end of a pipe.
BESIDE_A_LEAK_SCORE = 0.9
RIVAL_SHARE = 0.15
LONG_KNOWN_LOOKS = 100


def log_odds(score: float) -> float:
    score = min(max(score, 1e-4), 1 - 1e-4)
    return math.log(score / (1 - score))


@dataclass(frozen=True)
class Looks:
    """How one kind of view is read. Support and doubt are in log odds."""

    match_cells: float
    source_weight: float
    gas_weight: float
    max_support: float
    max_doubt: float
    rim_score: float = 0.0  # the least that counts near the picture's edge

    def belief(self, sighting: Sighting) -> float:
        source, gas = log_odds(sighting.score), log_odds(sighting.gas_score)
        return self.source_weight * source + self.gas_weight * gas


# At the rim, steam from a vent that is out of view looks like gas.
STANDING = Looks(
    APART_CELLS + 4, source_weight=0.5, gas_weight=0.5, max_support=4, max_doubt=3, rim_score=0.93
)
# While driving, gas is often plain when the very place of its source is not, and any post that
# slides past hides it for a look or two.
MOVING = Looks(APART_CELLS + 12, source_weight=0.3, gas_weight=1.0, max_support=2.6, max_doubt=1.2)


def support(track: Track, tracks: list[Track], looks: Looks, suspect_score: float) -> float:
    if not (track.sighted and track.sighting.lively):
        return -looks.max_doubt
    likelier = [other for other in tracks if other.evidence > track.evidence]
    upstream = [other for other in likelier if other.plumes & track.plumes]
    if upstream:  # Gas that another source accounts for says nothing of this one.
        belief, bar = log_odds(track.sighting.score), DOWNSTREAM_SCORE
    else:
        belief = looks.belief(track.sighting)
        bar = BESIDE_A_LEAK_SCORE * any(other.confirmed for other in likelier)
    bar = max(bar, suspect_score, looks.rim_score * track.sighting.at_rim)
    margin = min(belief - log_odds(bar), looks.max_support)
    if margin <= 0:
        return max(margin, -looks.max_doubt)
    return margin * RIVAL_SHARE if _stands_in_for(upstream) or _late(likelier, looks) else margin


def _stands_in_for(upstream: list[Track]) -> bool:
    """Two holes show at once, so if a known one fades as this appears, it is one plume."""
    return not all(one.sighted and one.sighting.score >= BESIDE_A_LEAK_SCORE for one in upstream)


def _late(likelier: list[Track], looks: Looks) -> bool:
    """A hole that was in the view all along would have shown before now."""
    return looks is STANDING and any(other.looks > LONG_KNOWN_LOOKS for other in likelier)
