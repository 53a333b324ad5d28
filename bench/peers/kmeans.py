"""scikit-learn's k-means++ and a fixed number of Lloyd's iterations, on its own threads.

usage: kmeans.py ROWS.npy WORDS ITERATIONS. Prints the seconds taken, without start-up and loading.
"""
import sys
import time

import numpy as np
from sklearn.cluster import KMeans

rows = np.load(sys.argv[1])
words, iterations = map(int, sys.argv[2:])
start = time.perf_counter()
fitted = KMeans(words, n_init=1, max_iter=iterations, tol=0, random_state=0).fit(rows)
print(time.perf_counter() - start)
assert fitted.n_iter_ == iterations
