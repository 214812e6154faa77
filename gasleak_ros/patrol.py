"""One run of the pipeline, live or replayed, with what it finds kept in the register."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from gasleak_ros.camera.frame import Frame
from gasleak_ros.errors import InputError
from gasleak_ros.locate.sections import Sections
from gasleak_ros.pipeline import Observation, Pipeline
from gasleak_ros.register.footage import Footage, Moment
from gasleak_ros.register.leak import Leak, State
from gasleak_ros.report import media
from gasleak_ros.report.evidence_writer import EvidenceWriter, Files
from gasleak_ros.settings import Settings
from gasleak_ros.store import evidence
from gasleak_ros.store.register import Register
from gasleak_ros.store.registrar import Registrar

SIGHTING_PERIOD_S = 1.0
STILL_PERIOD_S = 6.0
ROUTE_PERIOD_S = 5.0
RETRY_S = 5.0
SHOW_PERIOD_S = 0.35
# A waypoint is kept back until any leak seen from it has had time to be confirmed.
SETTLED_S = 3.0


class Patrol:
    """A register that fails never stops detection: `storage_fault` says why nothing is stored."""

    def __init__(
        self, settings: Settings, register: Path | None, title: str, live_as: str | None = None
    ) -> None:
        """`live_as` names a node, whose run is never a repeat of an earlier one."""
        self.pipeline = Pipeline(settings)
        self.register: Register | None = None
        self.registrar: Registrar | None = None
        self._register_fault: str | None = None
        self.notices: list[str] = []
        self.leaks: dict[str, Leak] = {}  # under their public ids, by the pipeline's own
        self._path, self._title, self._live_as = register, title, live_as
        self._sections = (
            Sections(Path(settings.sections).expanduser()) if settings.sections else None
        )
        self._first: tuple[str, int] | None = None
        self._lock = threading.RLock()  # of the register, which evidence and operators share
        self._stored: dict[str, tuple[float, object]] = {}
        self._stills_s: dict[str, float] = {}
        self._routed_s, self._retry_s, self._route_period_s = -1.0, 0.0, 0.0
        self._route_m: dict[str, float | None] = {}
        self._shown_s = -SHOW_PERIOD_S
        self._footage = Footage()
        self._evidence = EvidenceWriter(self._keep_evidence, may_drop=bool(live_as))
        with self._storing():
            self.register = Register(register)

    @property
    def storage_fault(self) -> str | None:
        return self._register_fault or self._evidence.fault

    def feed(self, observation: Observation) -> list[Leak]:
        """The leaks that changed. A confirmed one is on disk before it is returned."""
        changed = self.pipeline.feed(observation)
        if not isinstance(observation, Frame):
            return []
        now_s = self.pipeline.health.elapsed_s
        self._first = self._first or (self._key(observation), observation.stamp_ns)
        published = [public for leak in changed for public in self._enter(leak, now_s)]
        if self.pipeline.detector and self.pipeline.settings.evidence_mb:
            self._make_clips(self._footage.update(now_s, self.pipeline.detector.view))
        if now_s >= self._route_period_s and self.pipeline.frames_used:
            self._route_period_s = now_s + ROUTE_PERIOD_S
            published = self._catch_up(now_s - SIGHTING_PERIOD_S) + published
            self._record_route(now_s - SETTLED_S, complete=False)
        return published

    def finish(self, complete: bool = True) -> None:
        self._retry_s = 0.0
        self._stills_s = dict.fromkeys(self._stills_s, -STILL_PERIOD_S)
        self._stored.clear()
        self._catch_up(float("inf"))
        self._make_clips(self._footage.finish())
        self._evidence.finish()
        if self.pipeline.frames_used:
            self._record_route(float("inf"), complete)

    def close(self) -> None:
        if self.register:
            self.register.close()

    def look_due(self) -> bool:
        """Whether the last frame is one to show: it was looked at, or none has been for a while."""
        now_s = self.pipeline.health.elapsed_s
        due = self.pipeline.findings is not None or now_s - self._shown_s >= SHOW_PERIOD_S
        self._shown_s = now_s if due else self._shown_s
        return due

    def act(self, leak_id: str, action: str, note: str, days: float) -> str:
        with self._lock:
            if self.register is None:
                raise InputError(self._register_fault or "there is no register")
            return self.register.act(leak_id, action, note, days)

    def refresh_reviews(self) -> list[Leak]:
        """The leaks of which operators have said something new."""
        changed = []
        with self._storing(mends=False):
            for local_id, leak in self.leaks.items():
                row = self.register.row(leak.id) if self.register else None
                if row and row["state"] != leak.review:
                    self.leaks[local_id] = replace(
                        leak, review=row["state"], raised_ns=row["raised_ns"]
                    )
                    changed.append(self.leaks[local_id])
        return changed

    def _key(self, first: Frame) -> str:
        if self._live_as:
            return f"{self._live_as} {time.time_ns()}"
        return hashlib.sha1(str(first.stamp_ns).encode() + first.pixels.tobytes()).hexdigest()

    @contextmanager
    def _storing(self, mends: bool = True) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except InputError as error:
                if not self._live_as:
                    raise
                self._register_fault, self._retry_s = str(error), time.monotonic() + RETRY_S
            else:
                self._register_fault = None if mends else self._register_fault

    def _with_registrar(self, work: Callable[[Registrar], Any]) -> Any:
        """None if the register is out of use."""
        if self._first is None or time.monotonic() < self._retry_s:
            return None
        with self._storing():
            self.register = self.register or Register(self._path)
            if self._live_as:  # someone else's lock must not hold detection up
                self.register.database.execute("PRAGMA busy_timeout = 200")
            self.registrar = self.registrar or Registrar(
                self.register, self.pipeline.settings, *self._first
            )
            return work(self.registrar)
        return None

    def _catch_up(self, before_s: float) -> list[Leak]:
        """Store the last word on leaks that have left the view. Returns those whose id changed."""
        renamed = []
        for leak in self.pipeline.confirmed:
            if self._stored.get(leak.id, (-1.0, None))[0] < leak.last_seen_s < before_s:
                self._stored.pop(leak.id, None)
                published = self._enter(leak, self.pipeline.health.elapsed_s, late=True)
                renamed += published if len(published) > 1 else []
        return renamed

    def _enter(self, leak: Leak, now_s: float, late: bool = False) -> list[Leak]:
        known, news = self.leaks.get(leak.id), (leak.state, bool(leak.position), bool(leak.grade))
        stored_s, stored_news = self._stored.get(leak.id, (now_s, None))
        published = None
        if news != stored_news or now_s - stored_s >= SIGHTING_PERIOD_S:
            published = self._with_registrar(
                lambda registrar: registrar.enter(leak, self._extras(leak), late)
            )
        if published:
            self._stored[leak.id] = now_s, news
            if known and known.id not in [one.id for one in published]:  # it had a stand-in id
                published.insert(0, replace(known, state=State.WITHDRAWN))
        elif known:
            published = [replace(leak, id=known.id, review=known.review, raised_ns=known.raised_ns)]
        else:
            published = [replace(leak, id=f"{leak.id}{self._live_as}", raised_ns=time.time_ns())]
        if self._path is None and self._live_as not in (None, "/detector"):
            # With no shared register to number them, each detector's ids carry its name.
            published = [
                replace(one, id=one.id.split("/")[0] + str(self._live_as)) for one in published
            ]
        self.leaks[leak.id] = public = published[-1]

        if leak.state is State.WITHDRAWN:
            for by_id in (self.leaks, self._stored, self._stills_s, self._route_m):
                by_id.pop(leak.id, None)
        elif leak.state is State.CONFIRMED:
            if leak.id not in self._stills_s and self.pipeline.settings.evidence_mb:
                self._footage.start(leak.id)
            if now_s - self._stills_s.get(leak.id, -STILL_PERIOD_S) >= STILL_PERIOD_S:
                self._stills_s[leak.id] = now_s
                self._evidence.submit(leak.id, partial(media.stills, public))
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

    def _make_clips(self, whole: dict[str, list[Moment]]) -> None:
        network = self.pipeline.networks.enhancer
        for local_id, moments in whole.items():
            self._evidence.submit(local_id, partial(media.clip, moments, network))

    def _keep_evidence(self, local_id: str, files: Files) -> None:
        with self._lock:
            if (registrar := self.registrar) and local_id in registrar.ids:
                quota_mb = self.pipeline.settings.evidence_mb
                evidence.keep(
                    registrar.register, registrar.ids[local_id], registrar.patrol, files, quota_mb
                )

    def _record_route(self, until_s: float, complete: bool) -> None:
        # The last waypoint may still be gathering time, unless the patrol is over.
        waypoints = self.pipeline.route.since(self._routed_s)
        if until_s < float("inf"):
            waypoints = [one for one in waypoints[:-1] if one.time_s <= until_s]

        def record(registrar: Registrar) -> None:
            registrar.record_route(waypoints, self.summary(complete))
            self._routed_s = waypoints[-1].time_s if waypoints else self._routed_s

        self._with_registrar(record)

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
            "coverage": None
            if clear is None
            else {"clear": round(clear, 3), "blind": round(1 - clear, 3)},
        }
