"""OpenCV's SIFT on images, in one process for each core.

usage: sift.py PROCESSES IMAGE... Prints the seconds taken, without start-up and decoding.
"""
import multiprocessing
import sys
import time

import cv2

cv2.setNumThreads(1)
images = [cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in sys.argv[2:]]


def describe_image(index):
    cv2.SIFT_create().detectAndCompute(images[index], None)


if __name__ == "__main__":
    with multiprocessing.Pool(int(sys.argv[1])) as pool:
        start = time.perf_counter()
        pool.map(describe_image, range(len(images)), chunksize=1)
        print(time.perf_counter() - start)
