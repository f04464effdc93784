"""Where the genes of a network are drawn."""

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from grnopt._base.arrays import Floats, Ints

_MOST_ON_A_CIRCLE = 20
_MOST_BY_DISTANCES = 300  # Kamada and Kawai's layout is the tidier, but slow beyond this


def layout(n_genes: int, edges: Ints) -> tuple[Floats, float]:
    """Positions in the unit disc, and the least distance between two of them."""
    if n_genes <= _MOST_ON_A_CIRCLE:
        angles = 2 * np.pi * np.arange(n_genes) / n_genes
        spacing = min(2 * np.sin(np.pi / max(n_genes, 2)), 0.7)
        return np.column_stack([np.sin(angles), np.cos(angles)]), spacing
    graph: nx.Graph[int] = nx.empty_graph(n_genes)
    graph.add_edges_from((a, b) for a, b in edges.tolist() if a != b)
    if n_genes <= _MOST_BY_DISTANCES:
        paths = nx.floyd_warshall_numpy(graph)
        paths[np.isinf(paths)] = paths[np.isfinite(paths)].max() + 1
        distances = {gene: dict(enumerate(row)) for gene, row in enumerate(paths)}
        places = nx.kamada_kawai_layout(graph, distances)
    else:
        # A turn takes time in the square of the genes.
        places = nx.spring_layout(graph, iterations=min(50, 40_000 // n_genes), seed=0)
    wished = np.array([places[gene] for gene in range(n_genes)])
    wished -= np.median(wished, axis=0)
    wished /= np.quantile(np.hypot(*wished.T), 0.85)  # a few strays must not squeeze the rest
    # Each gene moves to its own seed of a sunflower, so that none can hide another.
    turn = np.arange(int(1.25 * n_genes)) + 0.5
    radii, angles = np.sqrt(turn / len(turn)), np.pi * (3 - np.sqrt(5)) * turn
    seeds = radii[:, None] * np.column_stack([np.sin(angles), np.cos(angles)])
    _, chosen = linear_sum_assignment(cdist(wished, seeds, "sqeuclidean"))
    return seeds[chosen], 1.6 / np.sqrt(len(turn))
