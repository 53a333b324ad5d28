"""D1 and D8 of every query set against every gallery set, on SciPy's cdist, in one process for each core.

usage: set_distances.py FOLDER PROCESSES. Prints the seconds taken, without start-up and loading.
"""
import multiprocessing
import sys
import time
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

directory = Path(sys.argv[1])
queries, gallery = (np.load(directory / f"{name}.npy").astype(np.float64) for name in ("queries", "gallery"))
query_starts, gallery_starts = (np.load(directory / f"{name}-starts.npy") for name in ("queries", "gallery"))


def compute_distances(query):
    rows = queries[query_starts[query] : query_starts[query + 1]]
    # With the gallery first, it is read once while the query's rows stay in the cache.
    pairs = cdist(gallery, rows, "cityblock")
    starts = gallery_starts[:-1]
    hausdorff = np.maximum(np.minimum.reduceat(pairs, starts).max(axis=1), np.maximum.reduceat(pairs.min(axis=1), starts))
    linkage = np.add.reduceat(pairs.mean(axis=1), starts) / np.diff(gallery_starts)
    return hausdorff, linkage


if __name__ == "__main__":
    with multiprocessing.Pool(int(sys.argv[2])) as pool:
        start = time.perf_counter()
        distances = pool.map(compute_distances, range(len(query_starts) - 1))
        print(time.perf_counter() - start)
    np.save(directory / "distances.npy", np.array(distances).reshape(len(distances), -1))
