"""How often each 95% interval covers the truth, and how often each test raises a false alarm.

Coverage must be 92% or more in every cell, and at most 98% from 1,000 balanced rows up. False alarms must
be at most 7%. A draw in which a figure is undefined does not count for it.
"""

import argparse
import sys
from collections.abc import Sequence
from itertools import product

from joblib import Parallel, delayed
from simulation.checks import CHECKS
from simulation.rates import EXEMPT, Rate, simulate
from simulation.worlds import STRUCTURES, Cell
from tqdm import tqdm

ROWS = (100, 300, 1000, 3000)
POSITIVES = (0.02, 0.1, 0.5)
SPANNING = ((100, 0.02), (100, 0.5), (300, 0.1), (1000, 0.5), (3000, 0.02))


def cells_of(check: str) -> list[Cell]:
    """The table of scores gets every size with every share; what is built on it, a few that span them."""
    sizes = product(ROWS, POSITIVES) if check == "scores" else SPANNING
    return [Cell(rows, positives, structure) for rows, positives in sizes for structure in STRUCTURES]


def print_tables(rates: Sequence[Rate]) -> None:
    def by_name(kind: str) -> dict[str, list[Rate]]:
        names = dict.fromkeys(rate.name for rate in rates if rate.kind == kind)
        return {name: [rate for rate in rates if (rate.kind, rate.name) == (kind, name)] for name in names}

    print("| interval | lowest coverage | in the cell | from 1,000 balanced rows up |\n|---|---|---|---|")
    for name, own in by_name("coverage").items():
        worst = min(own, key=lambda rate: rate.value)
        large = [rate.value for rate in own if rate.large_and_balanced]
        title = name + " (exempt)" * (name in EXEMPT)
        print(f"| {title} | {worst.value:.1%} | {worst.cell} | {min(large):.1%} to {max(large):.1%} |")
    print("\n| test | most false alarms | in the cell |\n|---|---|---|")
    for name, own in by_name("false alarms").items():
        worst = max(own, key=lambda rate: rate.value)
        print(f"| {name} | {worst.value:.1%} | {worst.cell} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"Some of {', '.join(CHECKS)}.")
    parser.add_argument("--draws", type=int, default=2000, help="Draws of each cell.")
    parser.add_argument("--jobs", type=int, default=-1, help="Processes; by default one for each core.")
    parser.add_argument("--cells", action="store_true", help="Print every cell's rates too.")
    given = parser.parse_args()
    if unknown := set(given.checks) - set(CHECKS):
        parser.error(f"there is no check called {', '.join(sorted(unknown))}")
    work = [(check, cell) for check in given.checks or CHECKS for cell in cells_of(check)]
    done = Parallel(given.jobs, return_as="generator")(delayed(simulate)(*each, given.draws) for each in work)
    rates = [rate for own in tqdm(done, "Cells", len(work)) for rate in own]
    print_tables(rates)
    for rate in rates:
        if given.cells or not rate.holds():
            verdict = "ok" if rate.holds() else "MISSED"
            print(
                f"{verdict}: {rate.name}, {rate.cell}: {rate.kind} {rate.value:.1%} of {rate.draws:,} draws"
            )
    return 0 if all(rate.holds() for rate in rates) else 1


if __name__ == "__main__":
    sys.exit(main())
