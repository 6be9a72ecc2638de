"""The paper protocol by scikit-learn on all cores: a speed peer for eval.Probe.

probe_sklearn.py CITY VECTORS.csv linear|forest

It prints its time last, which leaves out imports and reading.
"""
import sys
import time

import numpy as np
from city import City
from score import census, load
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

if __name__ == "__main__":
    town = City(sys.argv[1])
    x, forest = load(town, sys.argv[2]), sys.argv[3] == "forest"
    model = make_pipeline(StandardScaler(), PCA(50, svd_solver="covariance_eigh"), RandomForestRegressor(100) if forest else LinearRegression())
    labels = census(town)
    began = time.perf_counter()
    for name in labels:
        y = labels[name]
        known = np.isfinite(y.values) & np.isfinite(x).all(1)
        # The linear model is faster with threads inside BLAS than with a process per split.
        cross_val_score(model, x[known], y.values[known], cv=ShuffleSplit(20, test_size=0.15, random_state=0), n_jobs=-1 if forest else None)
    print(f"{time.perf_counter() - began:.3f}")
