"""One run of the pipeline, live or replayed, with what it finds kept in the register."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from gasleak_ros.camera.frame import Frame
from gasleak_ros.evidence.witness import Witness
from gasleak_ros.evidence.writer import EvidenceWriter
from gasleak_ros.locate.sections import Sections
from gasleak_ros.pipeline import Observation, Pipeline
from gasleak_ros.register.leak import Leak, State
from gasleak_ros.settings import Settings
from gasleak_ros.store.keeper import Keeper
from gasleak_ros.store.registrar import Registrar

SIGHTING_PERIOD_S = 1.0
ROUTE_PERIOD_S = 5.0
SHOW_PERIOD_S = 0.35
# A waypoint is kept back until any leak seen from it has had time to be confirmed.
SETTLED_S = 3.0


class Patrol:
    def __init__(
        self, settings: Settings, register: Path | None, title: str, live_as: str | None = None
    ) -> None:
        """`live_as` names a node, whose run is never a repeat of an earlier one."""
        self.pipeline = Pipeline(settings)
        self.keeper = Keeper(register, live_as)
        self.notices: list[str] = []
        self.leaks: dict[str, Leak] = {}  # under their public ids, by the pipeline's own
        self._title, self._live_as = title, live_as
        # With no shared register to number them, each detector's ids carry its name.
        self._id_suffix = live_as if register is None and live_as != "/detector" else None
        self._sections = (
            Sections(Path(settings.sections).expanduser()) if settings.sections else None
        )
        self._stored: dict[str, tuple[float, object]] = {}
        self._unfinished: list[Leak] | None = None  # what the last frame changed
        self._routed_s, self._route_due_s = -1.0, 0.0
        self._route_m: dict[str, float | None] = {}
        self._shown_s = -SHOW_PERIOD_S
        keep = partial(self.keeper.keep_evidence, quota_mb=settings.evidence_mb)
        writer = EvidenceWriter(keep, may_drop=bool(live_as))
        self._witness = Witness(writer, self.pipeline.networks.enhancer, settings.evidence_mb > 0)

    @property
    def storage_fault(self) -> str | None:
        return self.keeper.fault or self._witness.writer.fault

    def feed(self, observation: Observation) -> list[Leak]:
        """The leaks that changed. News of a confirmed one is on disk before it is returned."""
        if not isinstance(observation, Frame):
            return self.pipeline.feed(observation)
        published = self.finish_frame()
        self._unfinished = changed = self.pipeline.feed(observation)
        self.keeper.begin(observation)
        return published + [public for leak in changed for public in self._enter(leak)]

    def finish_frame(self) -> list[Leak]:
        """What the last frame's results need not wait for. Call this when idle, or `feed` will.

        Returns the leaks whose id the register changed, each after the old id's withdrawal.
        """
        changed, self._unfinished = self._unfinished, None
        if changed is None:
            return []
        self.pipeline.finish_frame()
        now_s, renamed = self.pipeline.health.elapsed_s, []
        for leak in changed:
            if now_s - self._stored.get(leak.id, (now_s, None))[0] >= SIGHTING_PERIOD_S:
                renamed += self._store_again(leak, late=False)
        if self.pipeline.detector:
            self._witness.watch(now_s, self.pipeline.detector.view)
        if now_s >= self._route_due_s and self.pipeline.frames_used:
            self._route_due_s = now_s + ROUTE_PERIOD_S
            renamed += self._catch_up(now_s - SIGHTING_PERIOD_S)
            self._record_route(now_s - SETTLED_S, complete=False)
        return renamed

    def finish(self, complete: bool = True) -> None:
        self.keeper.retry_now()
        self.finish_frame()
        self._stored.clear()
        self._catch_up(float("inf"))
        self._witness.finish()
        if self.pipeline.frames_used:
            self._record_route(float("inf"), complete)

    def look_due(self) -> bool:
        """Whether the last frame is one to show: it was looked at, or none has been for a while."""
        now_s = self.pipeline.health.elapsed_s
        due = self.pipeline.findings is not None or now_s - self._shown_s >= SHOW_PERIOD_S
        self._shown_s = now_s if due else self._shown_s
        return due

    def refresh_reviews(self) -> list[Leak]:
        """The leaks of which operators have said something new."""
        changed = []
        for local_id, leak in self.leaks.items():
            review, raised_ns = self.keeper.review_of(leak.id) or (leak.review, leak.raised_ns)
            if review != leak.review:
                self.leaks[local_id] = replace(leak, review=review, raised_ns=raised_ns)
                changed.append(self.leaks[local_id])
        return changed

    def _catch_up(self, before_s: float) -> list[Leak]:
        """Store the last word on leaks that have left the view. Returns those whose id changed."""
        renamed = []
        for leak in self.pipeline.confirmed:
            if self._stored.get(leak.id, (-1.0, None))[0] < leak.last_seen_s < before_s:
                renamed += self._store_again(leak, late=True)
        return renamed

    def _store_again(self, leak: Leak, late: bool) -> list[Leak]:
        self._stored.pop(leak.id, None)
        published = self._enter(leak, late)
        return published if len(published) > 1 else []

    def _enter(self, leak: Leak, late: bool = False) -> list[Leak]:
        known, news = self.leaks.get(leak.id), (leak.state, bool(leak.position), bool(leak.grade))
        published = None
        if news != self._stored.get(leak.id, (0, None))[1]:
            published = self.keeper.write(
                self.pipeline.settings,
                lambda registrar: registrar.enter(leak, self._extras(leak), late),
            )
        if published:
            self._stored[leak.id] = self.pipeline.health.elapsed_s, news
            if known and known.id not in [one.id for one in published]:  # it had a stand-in id
                published.insert(0, replace(known, state=State.WITHDRAWN))
        elif known:
            published = [replace(leak, id=known.id, review=known.review, raised_ns=known.raised_ns)]
        else:
            published = [replace(leak, id=f"{leak.id}{self._live_as}", raised_ns=time.time_ns())]
        if suffix := self._id_suffix:
            published = [replace(one, id=one.id.split("/")[0] + suffix) for one in published]
        self.leaks[leak.id] = public = published[-1]

        if leak.state is State.WITHDRAWN:
            for by_id in (self.leaks, self._stored, self._route_m):
                by_id.pop(leak.id, None)
            self._witness.forget(leak.id)
        elif leak.state is State.CONFIRMED:
            self._witness.note(leak.id, public)
        return published

    def _extras(self, leak: Leak) -> dict[str, Any]:
        position, settings = leak.position, self.pipeline.settings
        section = None
        if position and self._sections and position.frame == settings.map_frame:
            section = self._sections.name_at(position.xyz_m)
        if position and self.pipeline.health.elapsed_s - leak.last_seen_s < SETTLED_S:
            distance_m = self.pipeline.route.distance_to(position.frame, position.xyz_m)
            self._route_m[leak.id] = distance_m
        return {"section": section, "route_m": self._route_m.get(leak.id)}

    def _record_route(self, until_s: float, complete: bool) -> None:
        # The last waypoint may still be gathering time, unless the patrol is over.
        waypoints = self.pipeline.route.since(self._routed_s)
        if until_s < float("inf"):
            waypoints = [one for one in waypoints[:-1] if one.time_s <= until_s]

        def record(registrar: Registrar) -> None:
            registrar.record_route(waypoints, self.summary(complete))
            self._routed_s = waypoints[-1].time_s if waypoints else self._routed_s

        self.keeper.write(self.pipeline.settings, record)

    def summary(self, complete: bool) -> dict[str, Any]:
        pipeline, profile = self.pipeline, self.pipeline.radiometry.profile
        clear = pipeline.coverage.clear_share
        return {
            "title": self._title,
            "complete": complete,
            "camera": profile.name if profile else None,
            "model": Path(pipeline.settings.model).name or "shipped",
            "settings": pipeline.settings.model_dump(exclude_defaults=True),
            "duration_s": round(pipeline.health.elapsed_s, 3),
            "frames": {"read": pipeline.frames_read, "used": pipeline.frames_used},
            "notices": self.notices + pipeline.notices(),
            "undecided": len(pipeline.book.undecided),
            "coverage": None
            if clear is None
            else {"clear": round(clear, 3), "blind": round(1 - clear, 3)},
        }
