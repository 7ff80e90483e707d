"""Names beside nodes, placed afresh at each drawing so that they fit at any size."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

from mcvlib.plots.lettering import as_typed, wrap
from mcvlib.plots.style import INK

ANGLES = np.radians(np.arange(0, 360, 22.5))
DIRECTIONS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
# Gaps between a node's rim and its label, in points.
NEAR, FAR = (1.5, 8, 16), (1.5, 8, 16, 26, 38, 52, 70, 90, 115, 145, 180, 220)
MOST_FAR, MOST_AVOIDED = 20, 400


class Name(NamedTuple):
    """Words for a node.

    Attributes:
        node: The node's position among the points.
        text: The words.
        bold: The first of these may stand far off, at the end of a line.
        required: It is shown even where it has to cover a node.
        rim: The colour of a box round it, for the name of the module that the node is amid.
            Such a name may cover nodes, but no other name.
    """

    node: int
    text: str
    bold: bool = False
    required: bool = False
    rim: str | None = None


class Labels(Artist):
    """Labels that cover no node and no other label. A name with no room is left out.

    Args:
        ax: Where the nodes are.
        points: The centre of every node.
        radii: The radius of every node, in the same units.
        lines: The two ends of every edge. If they are few, names keep off them where they can.
        names: The names to try, in order of importance.
        most: Stop at this many labels, besides required ones and those of modules.
        size: The font size.
    """

    zorder = 5

    def __init__(
        self,
        ax: Axes,
        points: np.ndarray,
        radii: np.ndarray,
        lines: np.ndarray,
        names: Sequence[Name],
        most: int,
        size: float,
    ) -> None:
        super().__init__()
        self.points, self.radii, self.names, self.most, self.ax = points, radii, names, most, ax
        self.lines = lines if len(lines) <= MOST_AVOIDED else lines[:0]
        self.texts = [_text(name, size) for name in names]
        for text in self.texts:
            text.set_figure(ax.figure)
        self.shown: list[Text] = []
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible():
            return
        self.shown = []
        for text, leader in self._placed(renderer):
            self.shown.append(text)
            if leader is not None:
                Line2D(*leader.T, color=INK, linewidth=0.5, alpha=0.8).draw(renderer)
        for text in self.shown:
            text.draw(renderer)

    def _placed(self, renderer: RendererBase) -> Iterator[tuple[Text, np.ndarray | None]]:
        point, frame = np.asarray(renderer.points_to_pixels(1.0)), self.ax.bbox
        centres = self.ax.transData.transform(self.points)
        radii = self.radii * self.ax.transData.get_affine().get_matrix()[0, 0]
        # Obstacles are boxes, each a centre and half its sides.
        taken = np.column_stack([centres, 0.9 * radii, 0.9 * radii])
        boxes = np.empty((0, 4))
        along = np.linspace(self.lines[:, 0], self.lines[:, 1], 16)
        dots = self.ax.transData.transform(along.reshape(-1, 2))
        dots = np.column_stack([dots, 0 * dots + point])
        spare, far = self.most, MOST_FAR
        for name, text in zip(self.names, self.texts, strict=True):
            counts = not (name.required or name.rim)
            if counts and not spare:
                continue
            node, far = name.node, far - (name.bold and counts)
            text.set_text(name.text)
            if name.required:
                wrap(text, 0.6 * frame.width, renderer)
            half = np.divide(text.get_window_extent(renderer).size, 2) + point * [1.5, 0.6]
            half += 1.5 * point * bool(name.rim)
            reach = np.array(FAR if name.required or (counts and name.bold and far >= 0) else NEAR)
            if not name.required:  # A line across the whole panel would pass for an edge.
                reach = reach[reach <= max(NEAR[-1], 0.4 * min(frame.size) / point)]
            gaps = np.repeat(reach, len(DIRECTIONS))
            # A name reads best level with its node, on the side that faces away from the rest.
            outward = centres[node] - centres.mean(axis=0)
            merit = DIRECTIONS @ outward + 0.5 * np.hypot(*outward) * DIRECTIONS[:, 0] ** 8
            ways = np.resize(DIRECTIONS[np.argsort(-merit)], (len(gaps), 2))
            tips = centres[node] + ways * (radii[node] + gaps * point)[:, None]
            spots = tips + half * np.clip(3 * ways.round(6), -1, 1)
            free = ((spots - half >= frame.min) & (spots + half <= frame.max)).all(axis=1)
            cost = gaps / 3
            if not counts:  # It takes the least bad spot, if there is no good one.
                cost += 1e6 * ~free + 1e4 * _touch(spots, half, boxes).sum(axis=1)
                cost += (2 if name.rim else 100) * _touch(spots, half, taken).sum(axis=1)
                free[:] = True
            else:
                free[free] = ~_touch(spots[free], half, taken).any(axis=1)
            options = np.flatnonzero(free)
            # Beside another node, a name could be taken for that one's.
            beside = np.delete(taken[: len(centres)], node, axis=0)
            crowd = _touch(spots[options], half + 4 * point, beside).sum(axis=1)
            cost = cost[options] + 3 * crowd * (not name.rim)
            cost += _touch(spots[options], half, dots).sum(axis=1).clip(max=6) / 2
            order = options[np.argsort(cost, kind="stable")]
            last_resort = order[:1] if name.required else order[:0]
            order = order[: np.count_nonzero(cost < 1e4)]
            for attempt, k in enumerate([*order, *last_resort]):
                leader = np.array([centres[node] + ways[k] * radii[node], tips[k]])
                trail = np.linspace(leader[0], leader[1], int(gaps[k] // 3) + 1)
                if attempt == len(order) or not _touch(trail, np.zeros(2), boxes).any():
                    text.set_position(tuple(spots[k]))
                    boxes = np.vstack([boxes, [*spots[k], *half]])
                    taken = np.vstack([taken, boxes[-1], np.c_[trail, 0 * trail + point]])
                    spare -= counts
                    yield text, leader if gaps[k] > NEAR[0] else None
                    break


def _text(name: Name, size: float) -> Text:
    box = {"boxstyle": "round,pad=0.1", "fc": "white", "lw": 0, "alpha": 0.6}
    if name.rim:
        box |= {"boxstyle": "round,pad=0.2", "ec": name.rim, "lw": 1.2, "alpha": 0.9}
    return Text(text=name.text, size=size - bool(name.rim), color=INK, ha="center", va="center",
                transform=IdentityTransform(), bbox=box,
                **as_typed(name.text, bold=name.bold))  # fmt: skip


def _touch(centres: np.ndarray, half: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """For a box of these half sides at each centre, which of the boxes it overlaps."""
    across, up = (np.abs(centres[:, [k]] - boxes[:, k]) < half[k] + boxes[:, k + 2] for k in (0, 1))
    return across & up
