"""How many more fit, as a user asks it and against exhaustive answers."""

import functools
import itertools
import random
import unittest

from objects import HOST, ZONE, apart, near, node, pods, spread
from question_case import CASES, QuestionCase


class Fit(QuestionCase):
    def test_it_says_how_many_and_what_runs_out(self):
        dump = self.three_zones(*pods("shop/web", "abc", {"cpu": "3"}))
        text = self.run_evenkeel("fit", *dump, "--cpus", "4").stdout
        self.assertIn("fit now, and 4 after 1 move.", text)
        self.assertIn("Then cpu runs out on 3 nodes.", text)
        self.assertEqual(self.json_of("fit", *dump, "--like", "shop/web-7d9f")["now"], 6)
        self.assertEqual(self.json_of("fit", *dump, "--like", "shop/web", "--max-load", "60")["after_moves"], 3)
        self.assertIn("one of --like", self.run_evenkeel("fit", *dump, status=1).stderr)

    def test_work_that_waits_already_is_served_first(self):
        dump = self.three_zones(*pods("shop/web", "a", {"cpu": "5"}), *pods("shop/big", ["", ""], {"cpu": "10"}))
        self.assertEqual(self.json_of("fit", *dump, "--like", "shop/web")["now"], 1)

    def test_a_drain_and_a_failure_take_their_room_first(self):
        asked = (*self.three_zones(*pods("shop/web", "abc")), "--like", "shop/web")
        self.assertEqual(self.json_of("fit", *asked, "--drain", "a")["now"], 17)
        for survive, fitting in (("node", 17), (ZONE, 17), ("2", 7)):
            fit = self.json_of("fit", *asked, "--survive", survive)
            self.assertEqual((fit["now"], fit["after_moves"]), (fitting, fitting), survive)
            self.assertIn("--survive", str(fit["limited_by"]))
        self.assertEqual(self.json_of("fit", *asked[:2], "--cpus", "1", "--survive", "node")["now"], 17)

    def test_it_agrees_with_trying_everything(self):
        for seed in range(CASES):
            rng = random.Random(seed)
            zones, size = dict(zip("abcd", rng.choice(["ppqq", "pqrr", "pppq"]), strict=True)), rng.randint(2, 5)
            sizes, homes = [rng.randint(1, 4) for _ in range(5)], rng.sample("aabbccdd", 5)
            rule = rng.choice(
                [{}, apart("new"), apart("new", ZONE), spread("new"), spread("new", HOST), near("new", ZONE)]
            )
            self.check_fit(seed, zones, sizes, homes, size, rule)

    def check_fit(self, seed, zones, sizes, homes, size, rule):
        def allows(counts):
            by_host = dict(zip(zones, counts, strict=True))
            by_zone = [sum(by_host[name] for name in zones if zones[name] == zone) for zone in set(zones.values())]
            counted = by_zone if ZONE in str(rule) else counts
            if "podAntiAffinity" in str(rule):
                return max(counted) <= 1
            if "podAffinity" in str(rule):
                return sum(count > 0 for count in counted) <= 1
            return not rule or max(counted) - min(counted) <= 1

        @functools.cache
        def most(rooms):
            return max(sum(each) for each in itertools.product(*(range(room + 1) for room in rooms)) if allows(each))

        def most_with(places):
            free = [10 - sum(own for own, place in zip(sizes, places, strict=True) if place == name) for name in zones]
            return most(tuple(room // size for room in free)) if min(free) >= 0 else 0

        items = [node(name, {ZONE: zone}) for name, zone in zones.items()]
        items += [pods(f"shop/p{at}", home, {"cpu": str(sizes[at])})[0] for at, home in enumerate(homes)]
        new = pods("shop/new", [""], {"cpu": str(size)}, **rule)[0]
        asked = ("--manifest", self.save("new.json", new), "--allow", "downtime", "--max-moves", "2")
        fit = self.json_of("fit", *self.dump(*items), *asked)
        nearby = (each for each in itertools.product(zones, repeat=5) if sum(map(str.__ne__, each, homes)) <= 2)
        self.assertEqual((fit["now"], fit["after_moves"]), (most_with(homes), max(map(most_with, nearby))), seed)


if __name__ == "__main__":
    unittest.main()
