"""A closed-form embedding with no training: the quality peer that a learned model has to beat.

spectral.py CITY OUT.csv

Each view of a region (where its trips go, where its visitors come from, its POI words, its size) is taken
as it is and averaged over nearby regions. The views' kernels are added, and the embedding is the sum's
leading eigenvectors. The weights are a first guess, not tuned. Memory is quadratic in the number of regions.
"""
import sys

import numpy as np
import pandas as pd
from city import Array, City
from scipy.linalg import eigh
from scipy.spatial.distance import cdist


def centred(kernel: Array) -> Array:
    kernel = kernel - kernel.mean(0)
    kernel = kernel - kernel.mean(1, keepdims=True)
    return kernel * len(kernel) / np.trace(kernel)


def linear(x: Array) -> Array:
    return centred(x @ x.T)


def leading(kernel: Array, dim: int) -> Array:
    n = len(kernel)
    values, vectors = eigh(kernel, subset_by_index=[max(n - dim, 1), n - 1])
    return vectors * np.sqrt(values.clip(0))


def unit(x: Array) -> Array:
    return x / np.linalg.norm(x, axis=1, keepdims=True).clip(1e-9)


def shares(x: Array) -> Array:
    return x / x.sum(1, keepdims=True).clip(1e-9)


def embed(city: City, dim: int = 200) -> Array:
    flows, words, km = city.flows().astype(float), city.words().astype(float), cdist(city.km, city.km)
    spacing = np.sort(km, 1)[:, 5]
    hops = km / np.sqrt(np.outer(spacing, spacing))
    near, wide = shares(np.exp(-hops / 0.35)), shares(np.exp(-hops / 0.7))
    going, coming = unit(np.log1p(flows)), unit(np.log1p(flows.T))
    tfidf = unit(np.log1p(words) * np.log(len(km) / (1 + (words > 0).sum(0))))
    area = city.regions.to_crs(city.regions.estimate_utm_crs()).area.values
    trip_km = [(flows * km).sum(axis) / (1 + flows.sum(axis)) for axis in (0, 1)]
    size = np.c_[np.log1p(np.c_[flows.sum(0), flows.sum(1), words.sum(1), *trip_km]), np.log(area)]
    size = (size - size.mean(0)) / size.std(0)
    apart = cdist(*[leading(linear(going), 30)] * 2, "sqeuclidean")
    kernel = (linear(going) + linear(near @ going) + 0.5 * centred(np.exp(-2 * apart / np.median(apart)))
              + 0.5 * linear(coming) + 0.3 * linear(near @ coming)
              + 0.5 * linear(tfidf) + 0.5 * linear(unit(wide @ tfidf))
              + 0.3 * linear(unit(shares(np.log1p(flows) ** 2) @ tfidf))
              + 0.2 * linear(np.c_[size, near @ size]) + 0.3 * centred(np.exp(-hops / 3)))
    vectors = leading(kernel, dim)
    # A rotation spreads the variance over the columns, so that a probe's standardising keeps the spectrum.
    return vectors @ np.linalg.qr(np.random.default_rng(0).normal(size=(vectors.shape[1],) * 2))[0]


if __name__ == "__main__":
    town = City(sys.argv[1])
    pd.DataFrame(embed(town), index=town.ids).add_prefix("e").to_csv(sys.argv[2], float_format="%.6g")
