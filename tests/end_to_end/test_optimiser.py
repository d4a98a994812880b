"""The search against references that share nothing with it."""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("EVENKEEL_BUILD", ROOT / "build/release"))
MACHINES, PROCESSES = 4, 6


class TinyContest:
    """Two resources, the first transient; service 0 spreads over two locations and service 1 needs it."""

    services = (0, 0, 1, 2, 3, 3)
    origins = (0, 1, 0, 0, 0, 2)

    def __init__(self, seed):
        rng = random.Random(seed)
        self.demands = [(rng.randint(1, 6), rng.randint(1, 6)) for _ in range(PROCESSES)]
        self.safety = [(rng.randint(2, 9), rng.randint(2, 9)) for _ in range(MACHINES)]
        self.capacity = [
            [self.used(self.origins, m, r) + rng.randint(3, 12) for r in range(2)] for m in range(MACHINES)
        ]

    def used(self, homes, machine, resource):
        return sum(demand[resource] for demand, home in zip(self.demands, homes, strict=True) if home == machine)

    def text(self):
        numbers = [2, 1, 10, 0, 10, MACHINES]
        for m in range(MACHINES):
            numbers += [m // 2, m % 2, *self.capacity[m], *self.safety[m], *(int(m != o) for o in range(MACHINES))]
        numbers += [4, 2, 0, 1, 1, 0, 1, 0, 1, 0, PROCESSES]
        for service, demand in zip(self.services, self.demands, strict=True):
            numbers += [service, *demand, 1]
        return " ".join(map(str, [*numbers, 1, 0, 1, 2, 3, 1, 2, 1]))

    def cost(self, homes):
        """None if the assignment is illegal."""
        if homes[0] % 2 == homes[1] % 2 or homes[4] == homes[5] or homes[2] // 2 not in (homes[0] // 2, homes[1] // 2):
            return None
        moved = [p for p in range(PROCESSES) if homes[p] != self.origins[p]]
        total = 2 * len(moved) + 2 * max(sum(self.services[p] == s for p in moved) for s in range(4))
        for m in range(MACHINES):
            free = [self.capacity[m][r] - self.used(homes, m, r) for r in range(2)]
            if free[1] < 0 or free[0] < sum(self.demands[p][0] for p in moved if self.origins[p] == m):
                return None
            total += sum(10 * max(0, self.used(homes, m, r) - self.safety[m][r]) for r in range(2))
            total += 3 * max(0, 2 * free[0] - free[1])
        return total


class Optimiser(unittest.TestCase):
    def test_small_plans_have_the_fewest_moves_that_cbc_can_prove(self):
        clusters = "500" if os.environ.get("EVENKEEL_FULL_TESTS") else "40"
        command = [sys.executable, "-B", ROOT / "bench/optimality.py", "--clusters", clusters]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_contest_solver_is_legal_prices_rightly_and_improves(self):
        for seed in range(5):
            contest = TinyContest(seed)
            with tempfile.TemporaryDirectory() as folder:
                model, original, result = (Path(folder) / name for name in ("model", "original", "result"))
                model.write_text(contest.text())
                original.write_text(" ".join(map(str, contest.origins)))
                command = [BUILD / "evenkeel-roadef", "-t", "0.3", "-p", model, "-i", original, "-o", result]
                claimed = int(subprocess.run(command, capture_output=True, check=True).stdout)
                self.assertEqual(contest.cost([int(word) for word in result.read_text().split()]), claimed)
            costs = (contest.cost(homes) for homes in itertools.product(range(MACHINES), repeat=PROCESSES))
            best = min(cost for cost in costs if cost is not None)
            self.assertLessEqual(claimed - best, (contest.cost(contest.origins) - best) / 2, seed)


if __name__ == "__main__":
    unittest.main()
