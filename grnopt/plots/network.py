"""The signed network, with the confidence in each edge."""

import math
from collections.abc import Iterable, Sequence
from numbers import Real

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from scipy.spatial import KDTree

from grnopt._base.arrays import Floats, Ints
from grnopt._base.errors import GrnoptError, listed, suggest
from grnopt.networks.layout import layout

from .style import ACTIVATES, INK, REPRESSES, UNSIGNED, axes_or_new, literal

MAX_GENES = 1_000

#: Angles at which an edge may leave the straight line. None is the negative of another, so the
#: two edges between a pair of genes never lie on top of each other.
_BENDS = (0.2, -0.05, 0.45, -0.33, 0.7, -0.58)
_TURN = np.exp(2j * np.pi * np.arange(12) / 12)
#: For each sign: its label, colour, legend marker, and the outline of its head, with the tip at 0.
_KINDS = {
    1: ("activates", ACTIVATES, ">", np.array([0, -1.1 + 0.45j, -1.1 - 0.45j])),
    -1: ("represses", REPRESSES, "|", np.array([0.6j, -0.6j, -0.25 - 0.6j, -0.25 + 0.6j])),
    0: ("no single sign", UNSIGNED, "o", 0.35 * (_TURN - 1)),
}


def plot_network(
    all_genes: Sequence[str],
    edges: pd.DataFrame,
    chosen: Iterable[str] | None,
    ax: Axes | None,
    around: Iterable[str] | None = None,
    cutoff: float | None = None,
) -> Axes:
    """Under a `cutoff` on the probability, genes are left out along with their last edge."""
    ends = ["regulator", "target"]
    centre = [] if around is None else checked_genes(all_genes, around)
    if cutoff is not None:
        edges = _likely(edges, cutoff)
    if chosen is None and (centre or cutoff is not None):
        near = edges[edges[ends].isin(centre).any(axis=1)] if centre else edges
        linked = {*centre, *near[ends].to_numpy().flat}
        chosen = [gene for gene in all_genes if gene in linked]
    elif centre:
        raise GrnoptError("Give genes= or around=, not both.")
    genes = pd.Index(checked_genes(all_genes, chosen))
    edges = edges[edges[ends].isin(list(genes)).all(axis=1)]
    pairs = np.column_stack(
        [genes.get_indexer(pd.Index(edges[c])) for c in ("regulator", "target")]
    )
    side = float(np.clip(1.1 * np.sqrt(len(genes)), 6, 16))
    ax = axes_or_new(ax, side, side + 0.5)
    places, spacing = layout(len(genes), pairs)
    radius = min(0.29 * spacing, 0.15)
    reach = 1 + 2 * radius
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    ax.set_axis_off()
    points = 72 * min(ax.bbox.size) / ax.figure.dpi / (2 * reach)  # in one unit of the drawing

    signs = edges["sign"].fillna(0).to_numpy(int)
    measure, strengths, scale = _confidence(edges)
    boldest = float(np.clip(radius * points / 8, 0.6, 2.6))
    _draw_edges(
        ax, _paths(places, pairs, radius), signs, strengths, min(0.6 * radius, 0.055), boldest
    )
    ax.add_collection(
        EllipseCollection(
            *(2 * radius, 2 * radius, 0),
            units="xy",
            offsets=places,
            offset_transform=ax.transData,
            facecolors="#F4F4F4",
            edgecolors="#9A9A9A",
            linewidths=0.6,
            zorder=3,
        )
    )
    for (x, y), label in zip(places, map(literal, genes), strict=True):
        fitting = 2.8 * radius * points / max(len(label), 3)
        size = min(max(fitting, min(0.45 * radius * points, 7)), 11)
        ax.text(x, y, label, ha="center", va="center", fontsize=size, color=INK, zorder=4)

    handles = [
        Line2D([], [], color=colour, marker=marker, markeredgewidth=2, markersize=5, label=label)
        for sign, (label, colour, marker, _) in _KINDS.items()
        if sign in signs
    ] + [
        Line2D(
            [], [], color=INK, alpha=_alpha(s), lw=boldest * _width(s), label=f"{measure} {text}"
        )
        for s, text in scale
    ]
    if handles:
        ax.legend(
            handles=handles,
            ncols=3,
            frameon=False,
            fontsize=9,
            loc="upper center",
            bbox_to_anchor=(0.5, 0.02),
        )
    return ax


def _likely(edges: pd.DataFrame, cutoff: float) -> pd.DataFrame:
    if not isinstance(cutoff, Real) or not 0 < cutoff <= 1:
        raise GrnoptError(f"cutoff is a probability above 0, not {cutoff!r}.")
    if not (best := edges["probability"].max()) >= cutoff:
        reason = f"the surest has {best:.2g}" if best >= 0 else "this pairing gives none"
        raise GrnoptError(f"No edge has a probability of {cutoff:g}: {reason}.")
    return edges[edges["probability"] >= cutoff]


def checked_genes(known: Sequence[str], chosen: Iterable[str] | None) -> list[str]:
    """The chosen genes, or all."""
    chosen = [chosen] if isinstance(chosen, str) else chosen
    genes = list(dict.fromkeys(known if chosen is None else chosen))
    if unknown := sorted(set(genes) - set(known), key=str):
        raise GrnoptError(f"No such gene: {listed(unknown)}. {suggest(unknown[0], known)}")
    if not 0 < len(genes) <= MAX_GENES:
        raise GrnoptError(
            f"A drawing holds 1 to {MAX_GENES:,} genes. Choose them with genes= or around=."
        )
    return genes


def _confidence(edges: pd.DataFrame) -> tuple[str, Floats, list[tuple[float, str]]]:
    """What measures confidence, each edge's strength from 0 to 1, and samples for the legend."""
    if "probability" in edges and edges["probability"].notna().any():
        strengths = edges["probability"].fillna(0).to_numpy(float)
        return "probability", strengths, [(p, f"{p:g}") for p in (0.2, 0.6, 1)]
    if "gain" in edges and len(gains := edges["gain"][edges["gain"].between(0, np.inf, "neither")]):
        # By the root, so that one huge gain does not fade all the others.
        strengths = np.sqrt((edges["gain"].fillna(0).to_numpy(float) / gains.max()).clip(0, 1))
        return "gain", strengths, [(s, f"{s * s * gains.max():.2g}") for s in (0.2, 0.6, 1)]
    return "", np.full(len(edges), 0.7), []


def _alpha(strength: float) -> float:
    return 0.15 + 0.85 * math.pow(strength, 1.5)


def _width(strength: float) -> float:
    return 0.25 + 0.75 * math.pow(strength, 1.5)


def _paths(places: Floats, pairs: Ints, radius: float) -> Floats:
    """(edges, points, 2): for each edge, the gentlest curve that best avoids the other genes."""
    curves = np.array([_curves(places, pairs, radius, angle) for angle in _BENDS])
    distances, nearest = KDTree(places).query(curves)
    foreign = (nearest != pairs[:, :1]) & (nearest != pairs[:, 1:])
    overlap = (foreign * np.maximum(1.3 * radius - distances, 0)).sum(axis=2)
    return np.asarray(curves[overlap.argmin(axis=0), np.arange(len(pairs))])


def _curves(places: Floats, pairs: Ints, radius: float, angle: float) -> Floats:
    """Cubic Bézier curves from rim to rim, worked out with points as complex numbers."""
    centres = places @ [1, 1j]
    start, end = centres[pairs[:, :1]], centres[pairs[:, 1:]]
    loop = start == end
    way = np.exp(1j * np.angle(np.where(loop, start, end - start)))  # a loop points outward
    bend = np.exp(1j * np.where(loop, 0.5, angle))
    leaves, arrives = way * bend, np.where(loop, way, -way) / bend
    start, end = start + radius * leaves, end + 1.1 * radius * arrives
    pull = np.where(loop, 1.05 * radius, abs(end - start) / 3)
    t = np.linspace(0, 1, 32)
    curve = (1 - t) ** 2 * ((1 + 2 * t) * start + 3 * t * pull * leaves)
    curve += t**2 * ((3 - 2 * t) * end + 3 * (1 - t) * pull * arrives)
    return np.stack([curve.real, curve.imag], axis=-1)


def _draw_edges(
    ax: Axes, paths: Floats, signs: Ints, strengths: Floats, head: float, boldest: float
) -> None:
    lines, heads, colours, widths = [], [], [], []
    for edge in np.argsort(strengths, kind="stable"):  # the surest on top
        curve, (_, colour, _, outline) = paths[edge] @ [1, 1j], _KINDS[signs[edge]]
        way = np.exp(1j * np.angle(curve[-1] - curve[-3]))
        corners = curve[-1] + head * way * outline
        # The line ends where its head begins, or it would blunt the tip.
        length = -head * outline.real.min()
        line = np.append(curve[:-1][abs(curve[:-1] - curve[-1]) > length], curve[-1] - length * way)
        lines.append(np.column_stack([line.real, line.imag]))
        heads.append(np.column_stack([corners.real, corners.imag]))
        colours.append(to_rgba_array(colour, _alpha(strengths[edge]))[0])
        widths.append(boldest * _width(strengths[edge]))
    ax.add_collection(LineCollection(lines, colors=colours, linewidths=widths, zorder=1))
    ax.add_collection(PolyCollection(heads, facecolors=colours, linewidths=0, zorder=2))
