"""Scores photo features on a city's photo_targets.csv, on spatial blocks as score.py makes them.

photo_score.py CITY   reads a JSON list with a vector for each row of photos.csv, prints R2 per target
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def main() -> None:
    city = Path(sys.argv[1])
    features = np.array(json.load(sys.stdin))
    places = pd.read_csv(city / "photos.csv")[["lon", "lat"]]
    targets = places.merge(pd.read_csv(city / "photo_targets.csv"), how="left", validate="m:1")
    flat = np.c_[places.lon * np.cos(np.radians(places.lat.mean())), places.lat]
    fold = KMeans(25, n_init=3, random_state=0).fit_predict(flat) % 5
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-1, 5, 13)))
    scores = {}
    for name, column in targets.drop(columns=["lon", "lat"]).items():
        known = column.notna().to_numpy()
        folds = PredefinedSplit(fold[known])
        predicted = cross_val_predict(ridge, features[known], column[known], cv=folds)
        scores[name] = round(r2_score(column[known], predicted), 3)
    json.dump(scores, sys.stdout)


if __name__ == "__main__":
    main()
