"""Stills and clips in the register, within a quota."""

from gasleak_ros.store.register import ACTIVE, Register

STILL, CROP, CLIP = "still.jpg", "crop.jpg", "clip.mp4"


def keep(
    register: Register, leak_id: str, patrol: int, files: dict[str, bytes], quota_mb: float
) -> None:
    """Past the quota the oldest clips go, closed leaks' first. Records and stills stay."""
    with register.writing() as database:
        database.executemany(
            "INSERT OR REPLACE INTO evidence SELECT id, ?, ?, ? FROM leaks WHERE id = ?",
            [(patrol, kind, data, leak_id) for kind, data in files.items()],
        )
        if CLIP not in files:
            return
        clips = register.rows(
            "SELECT evidence.rowid, length(data) FROM evidence JOIN leaks ON leak = id "
            "WHERE kind = ? ORDER BY state IN (?, ?), patrol, evidence.rowid",
            *(CLIP, *ACTIVE),
        )
        excess = sum(size for _, size in clips) - quota_mb * 1e6
        for rowid, size in clips:
            if excess > 0:
                database.execute("DELETE FROM evidence WHERE rowid = ?", (rowid,))
                excess -= size


def fetch(register: Register, leak_id: str, patrol: int) -> dict[str, bytes]:
    """That patrol's files, or else the latest before it."""
    query = (
        "SELECT kind, data, max(patrol) FROM evidence WHERE leak = ? AND patrol <= ? GROUP BY kind"
    )
    return {row["kind"]: row["data"] for row in register.rows(query, leak_id, patrol)}
