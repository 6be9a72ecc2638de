"""The graph on which the peers of GAE, LINE and node2vec train, and how they hand in their vectors."""
import argparse
import math

import numpy as np
import pandas as pd
from city import Array, arrays


def read(*methods: str) -> tuple[argparse.Namespace, Array, Array]:
    """The arguments, the region ids, and ln(1+w) on each region's strongest tenth of flows, summed over both directions."""
    parser = argparse.ArgumentParser()
    parser.add_argument("method", choices=methods)
    parser.add_argument("city")
    parser.add_argument("out")
    args = parser.parse_args()
    city = arrays(args.city)
    flows = city["flows"]
    weakest = np.sort(flows, axis=1)[:, -math.ceil(len(flows) / 10)]
    kept = np.where(flows >= weakest[:, None], np.log1p(flows), 0)
    return args, city["ids"], kept + kept.T


def write(path: str, ids: Array, vectors: Array, seconds: float) -> None:
    pd.DataFrame(vectors, index=pd.Index(ids, name="id")).add_prefix("e").to_csv(path)
    print(f"{seconds:.2f}")
