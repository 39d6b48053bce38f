"""Runs roost-bench at many sizes on each path, and lists the slow corners.

Those are where the automatic path is over 10% slower than a forced one, and where ten times the items take
over twelve times as long.
"""

import argparse
import subprocess
from itertools import pairwise

PATHS = ("auto", "direct", "split")
# Those that have a choice of paths.
CASES = [
    *(f"map.{op}.{key}.large.50" for op in ("insert", "erase", "find_hit") for key in ("u32", "u64")),
    "wide.map.insert.u128.large.50",
    "multimap.insert.x8",
    *(f"{name}.large" for name in ("cuckoo.insert", "cuckoo.contains_hit", "cuckoo.erase")),
    *(f"{name}.large" for name in ("bloom.insert", "bloom.contains")),
]
LEAST_SHARE = 0.9
MOST_GROWTH = 1.2

Size = tuple[int, int]


def rates(command: list[str], size: Size, path: str) -> dict[str, float]:
    options = ["--csv", "--no-peers", "--keys", str(size[0]), "--rows", str(size[1]), "--path", path]
    rows = subprocess.run(command + options, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    return {f"{case} {backend}": float(rate) for case, backend, _, rate in (row.split(",") for row in rows)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", default="build/bin/roost-bench")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--keys", type=int, nargs="+", default=[3 * 10**n for n in range(2, 8)])
    parser.add_argument("--shares", type=float, nargs="+", default=[1, 0.03], help="of rows to keys")
    parser.add_argument("--paths", nargs="+", choices=PATHS[1:], default=PATHS[1:], help="to force")
    parser.add_argument("--cases", nargs="+", default=CASES, help="as roost-bench takes them")
    options = parser.parse_args()
    command = [options.bench, "--backend", options.backend, *options.cases]
    corners = []
    for share in options.shares:
        automatic = {}
        for size in ((keys, max(1, round(keys * share))) for keys in options.keys):
            automatic[size] = rates(command, size, "auto")
            forced = {path: rates(command, size, path) for path in options.paths}
            for case, rate in automatic[size].items():
                row = f"{case} keys {size[0]} rows {size[1]}: auto {rate}"
                row += "".join(f", {path} {forced[path][case]}" for path in forced)
                print(row, flush=True)
                if rate < LEAST_SHARE * max(each[case] for each in forced.values()):
                    corners.append(row)
        for (small, before), (large, after) in pairwise(automatic.items()):
            corners += [
                f"{case}: a row takes {before[case] / rate:.2f} times as long at {large} as at {small}"
                for case, rate in after.items()
                if before[case] > MOST_GROWTH * rate
            ]
    print(f"\n{len(corners)} slow corners", *corners, sep="\n")


if __name__ == "__main__":
    main()
