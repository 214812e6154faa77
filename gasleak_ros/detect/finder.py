"""Runs the leak/no-leak network on the background's features, and reads sources from it."""

from dataclasses import dataclass

import cv2
import numpy as np

from gasleak_ros.detect.grid import carry
from gasleak_ros.detect.view import View
from gasleak_ros.networks import Network

STRIDE = 4
VOTE_CELLS = 8.0  # the unit of the network's pointers
INPUT_MULTIPLE = 32
MIN_VOTE = 0.1
AGREE_CELLS = 6.0
APART_CELLS = 14.0
PLUME_CELLS = 24.0
# A true source draws a dozen votes. Averaging the best few discounts a lone one.
QUORUM = 4
MIN_LIVELINESS = 0.3
EDGE_CELLS = 6.0
SURE_PLUME_PLACES = 30


@dataclass(frozen=True)
class Sighting:
    """A source, in cells of the search grid."""

    cell: np.ndarray
    sigma_cells: float
    score: float  # the probability that a source is just here
    gas_score: float  # that there is gas beside it, wherever that comes from
    region: np.ndarray  # left, top, right and bottom of its plume
    lively: bool = True  # the flicker there goes on
    at_rim: bool = False  # part of its surroundings is out of the picture


@dataclass
class Findings:
    sightings: list[Sighting]
    gas: np.ndarray  # the probability of gas, per STRIDE cells
    to_frame: np.ndarray  # from the cells of `gas` to those of the frame, which sightings are in
    plumes: np.ndarray  # the same places, numbered by connected plume; 0 is none
    crowded: bool = False  # there were likely sources beyond the limit

    @property
    def shows_gas(self) -> bool:
        return int(np.count_nonzero(self.gas > 0.9)) >= SURE_PLUME_PLACES

    def within(self, cell: np.ndarray, reach_cells: float) -> np.ndarray:
        """The mask of the places around a cell of the frame."""
        x, y = carry(np.linalg.inv(self.to_frame), cell)
        down, across = (STRIDE * np.arange(count) for count in self.plumes.shape)
        return np.add.outer((down - y) ** 2, (across - x) ** 2) < reach_cells**2

    def plumes_near(self, cell: np.ndarray) -> set[int]:
        return set(self.plumes[self.within(cell, APART_CELLS)].tolist()) - {0}

    def gas_from(self, cell: np.ndarray) -> np.ndarray:
        """The mask of the plumes that come close to `cell`."""
        near = np.zeros(self.plumes.max() + 1, bool)
        near[list(self.plumes_near(cell))] = True
        return near[self.plumes]


def _best_few(probabilities: np.ndarray) -> float:
    return float(np.sort(probabilities)[-QUORUM:].sum() / QUORUM)


def find_sources(network: Network, view: View, limit: int) -> Findings:
    features = view.features()
    _, height, width = features.shape
    padding = ((0, 0), (0, -height % INPUT_MULTIPLE), (0, -width % INPUT_MULTIPLE))
    if np.any(padding):  # else np.pad would only copy
        features = np.pad(features, padding)
    output = network(features[None])[0][0]
    output = output[:, : height // STRIDE, : width // STRIDE]
    vote, gas = 0.5 + 0.5 * np.tanh(output[[0, 4]] / 2)
    findings = Findings(
        [], gas, view.to_frame, cv2.connectedComponents((gas > 0.5).astype(np.uint8))[1]
    )

    rows, columns = np.nonzero(vote > MIN_VOTE)
    places = np.column_stack([columns, rows]) * STRIDE + (STRIDE - 1) / 2
    targets = places + output[1:3, rows, columns].T * VOTE_CELLS
    sigmas = np.sqrt(2) * np.exp(output[3, rows, columns])
    votes = vote[rows, columns]
    while votes.any() and len(findings.sightings) < limit:
        distance = np.linalg.norm(targets - targets[np.argmax(votes)], axis=1)
        weights = votes / sigmas**2 * (distance < AGREE_CELLS)
        cell = np.clip(np.average(targets, 0, weights), 0, (width - 1, height - 1))
        lively = not view.standing or view.background.liveliness(cell) > MIN_LIVELINESS
        cell = carry(view.to_frame, cell)
        score = _best_few(votes[distance < APART_CELLS])
        gas_score = _best_few(gas[findings.within(cell, PLUME_CELLS)])
        sigma = float(np.average(sigmas, weights=weights))
        inside = np.vstack([np.argwhere(findings.gas_from(cell))[:, ::-1] * STRIDE, cell])
        region = np.concatenate([inside.min(0), inside.max(0) + STRIDE])
        # While driving, a plume at the edge is one whose hole has yet to come or has just gone.
        if view.standing or view.grid.holds(cell, margin=-EDGE_CELLS):
            at_rim = not view.grid.holds(cell, margin=-PLUME_CELLS)
            sighting = Sighting(cell, sigma, score, gas_score, region, lively, at_rim)
            findings.sightings.append(sighting)
        votes[distance < APART_CELLS] = 0
    findings.crowded = bool((votes > 0.9).any())
    return findings
