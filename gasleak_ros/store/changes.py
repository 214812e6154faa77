"""What one patrol found to be different from those before it."""

import json

from gasleak_ros.grade.levels import Grade
from gasleak_ros.store.register import Register, Review


def changes(register: Register, patrol: int) -> dict[str, list[str]]:
    """The ids of what is new, back, grown and gone as of this patrol."""
    found: dict[str, list[str]] = {"new": [], "back": [], "grown": [], "gone": []}
    for leak_id, now, earlier, then in register.rows(
        "SELECT leak, detail, "
        "(SELECT count(*) FROM visits WHERE leak = now.leak AND patrol < ?1), "
        "(SELECT detail FROM visits WHERE leak = now.leak AND patrol < ?1 AND rate_lpm "
        " ORDER BY patrol DESC LIMIT 1) FROM visits AS now WHERE patrol = ?1 ORDER BY leak",
        patrol,
    ):
        intervals = [json.loads(detail)["rate_interval_lpm"] for detail in (then, now) if detail]
        if not earlier:
            found["new"].append(leak_id)
        elif then and all(intervals):
            before, after = (Grade.from_interval(*interval) for interval in intervals)
            found["grown"] += [leak_id] * after.exceeds(before)
    query = "SELECT DISTINCT leak FROM events WHERE patrol = ? AND note LIKE 'seen again%'"
    found["back"] = [row[0] for row in register.rows(query, patrol)]
    # Gone: closed by this patrol, or repaired since the one before it saw them.
    found["gone"] = [
        row[0]
        for row in register.rows(
            "SELECT id FROM leaks WHERE last_patrol < ?1 AND (state = ?2 AND last_patrol = ?1 - 1 "
            "OR id IN (SELECT leak FROM events WHERE patrol = ?1 AND state = ?3)) ORDER BY id",
            *(patrol, Review.REPAIRED.value, Review.NOT_SEEN_AGAIN.value),
        )
    ]
    return found
