"""node2vec by PecanPy, and LINE one edge at a time by Numba, with the settings of package baselines.

skipgram_pecanpy.py node2vec|line CITY|CITY.npz OUT.csv

PecanPy needs NumPy 1, so give it an environment of its own (pip install pecanpy 'numpy<2' 'pandas<3'), and pack
the city with city.py. It prints its training time last, which leaves out imports and reading.
"""
import os
import time

import mobility
import numba
import numpy as np
from city import Array
from gensim.models import Word2Vec
from pecanpy.pecanpy import PreCompFirstOrder

WIDTH, NEGATIVES, RATE, DRAWS = 200, 5, 0.025, 100
CORES = os.cpu_count() or 1


def node2vec(weights: Array) -> Array:
    names = [str(i) for i in range(len(weights))]
    walks = PreCompFirstOrder.from_mat(weights, names, p=1, q=1, workers=CORES, random_state=0).simulate_walks(10, 80)
    model = Word2Vec(walks, vector_size=WIDTH, window=10, sg=1, min_count=0, epochs=1, workers=CORES, seed=0)
    return model.wv[names]


@numba.njit(fastmath=True)
def descend(u: Array, v: Array, sources: Array, targets: Array, rate: float) -> None:
    for draw, source in enumerate(sources):
        own, pull = u[source], np.zeros_like(u[source])
        for k, target in enumerate(targets[draw]):
            other = v[target]
            step = np.float32(rate * ((k == 0) - 1 / (1 + np.exp(-np.dot(own, other)))))
            for j in range(len(own)):
                pull[j] += step * other[j]
                other[j] += step * own[j]
        own += pull


def line(weights: Array) -> Array:
    rng = np.random.default_rng(0)
    sources, targets = weights.nonzero()
    odds, noise = weights[sources, targets].astype(float), weights.sum(1).astype(float) ** 0.75
    first, second = ((rng.random((2, len(weights), WIDTH // 2)) - 0.5) / (WIDTH // 2)).astype(np.float32)
    contexts = np.zeros_like(second)
    for epoch in range(DRAWS):
        edges = rng.choice(len(odds), len(odds) // 2, p=odds / odds.sum())
        others = np.c_[targets[edges], rng.choice(len(noise), (len(edges), NEGATIVES), p=noise / noise.sum())]
        for u, v in (first, first), (second, contexts):
            descend(u, v, sources[edges], others, RATE * (1 - epoch / DRAWS))
    return np.hstack([half / np.linalg.norm(half, axis=1, keepdims=True) for half in (first, second)])


args, ids, graph = mobility.read("node2vec", "line")
started = time.perf_counter()
vectors = line(graph) if args.method == "line" else node2vec(graph)
mobility.write(args.out, ids, vectors, time.perf_counter() - started)
