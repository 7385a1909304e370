"""A method for `procbench run --method command`. It needs nothing but Python itself.

It draws one row from each of K equal parts of a random video, and gives every row of every video
the cluster of the nearest of them.

    python nearest_row.py INPUT OUTPUT K SEED
"""

import ast
import random
import sys
from array import array
from math import dist
from pathlib import Path


def read_features(path):
    """The rows of a float32 .npy file. With NumPy, this is `numpy.load(path)`."""
    with path.open("rb") as file:
        file.seek(8)
        header = file.read(int.from_bytes(file.read(2), "little"))
        rows, width = ast.literal_eval(header.decode())["shape"]
        values = array("f", file.read())
    return [tuple(values[row * width : (row + 1) * width]) for row in range(rows)]


def main(input_folder, output_folder, steps, seed):
    paths = sorted(input_folder.glob("features/*.npy"))
    rng = random.Random(seed)
    rows = read_features(rng.choice(paths))
    centres = [rows[int((step + rng.random()) * len(rows) / steps)] for step in range(steps)]
    for path in paths:
        lines = []
        for row in read_features(path):
            distances = [dist(row, centre) for centre in centres]
            lines.append(f"{distances.index(min(distances))}\n")
        (output_folder / f"{path.stem}.txt").write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
