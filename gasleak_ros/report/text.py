"""A leak in one line, for terminals and logs."""

from gasleak_ros.register.leak import Leak


def describe(leak: Leak) -> str:
    size = f"ungraded: {leak.ungraded_because}"
    if grade := leak.grade:
        low, high = grade.interval_lpm
        size = f"level {grade.level}, {grade.rate_lpm:.1f} L/min ({low:.1f} to {high:.1f})"
    return f"{leak.id} {leak.state.name.lower()} at {leak.where}, {size}"
