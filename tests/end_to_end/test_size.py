"""The cheapest fleet, as a user asks for it and against exhaustive answers."""

import functools
import itertools
import random
import unittest
from collections import Counter

from objects import ARCH, HOST, TYPE, ZONE, apart, near, node, pods, spread
from program_case import ROOT
from question_case import CASES, CATALOG, QuestionCase


class Size(QuestionCase):
    def test_it_agrees_with_trying_everything(self):
        for seed in range(CASES):
            rng = random.Random(seed)
            types = [(rng.randint(3, 12), rng.randint(3, 12)) for _ in range(4)] + [(6, 6)]
            prices = [round((cpu + memory) * rng.uniform(0.8, 1.3), 2) for cpu, memory in types]
            shapes = [(rng.randint(1, 6), rng.randint(1, 6)) for _ in range(4)]
            counts = tuple(rng.randint(1, 3 if seed % 2 else 6) for _ in shapes)
            rows = [f"t{at},{cpu},{memory}Gi,{prices[at]}" for at, (cpu, memory) in enumerate(types)]
            items = [node("a", cpu="999", memory="999Gi")]
            for at, (cpu, memory) in enumerate(shapes):
                items += pods(f"shop/p{at}", "a" * counts[at], {"cpu": str(cpu), "memory": f"{memory}Gi"})
            catalog = self.catalog("\n".join(["name,cpu,memory,price", *rows]))
            size = self.json_of("size", *self.dump(*items), *catalog, "--max-load", "100", "--effort", "0.05")
            best = cheapest(types, prices, shapes, counts)
            self.assertAlmostEqual(size["price"], best, msg=seed)
            self.assertLessEqual(size["lowest_price"], best + 1e-9, seed)

    def ruled_cluster(self):
        zones = {f"{zone}{at}": zone for zone in "abc" for at in (1, 2)}
        items = [node(name, {ZONE: zone, TYPE: "large", ARCH: "amd64"}) for name, zone in zones.items()]
        items += [node("g", {ZONE: "a", TYPE: "gpu", ARCH: "amd64"}, "gpu", **{"nvidia.com/gpu": "2"})]
        items += pods("sys/agent", [*zones, "g"], {"cpu": "500m"}, kind="DaemonSet")
        items += pods("shop/web", ["a1", "a1", "a2", "a2", "b1", "b1"], **spread("web"))
        items += pods("shop/db", ["a1", "b1", "b2", "c1"], **apart("db"))
        items += pods("shop/cache", ["b2", "c1"], **near("db"))
        items += pods(
            "ml/train", "gg", {"cpu": "1", "nvidia.com/gpu": "1"}, tolerations=[{"key": "gpu", "operator": "Exists"}]
        )
        items += pods("shop/tied", ["c2"], nodeSelector={HOST: "c2"})
        return (*self.dump(*items), *self.catalog(), "--effort", "0.02")

    def test_the_fleet_keeps_every_rule(self):
        size = self.json_of("size", *self.ruled_cluster())
        apps = [Counter(name.split("-")[0] for name in own["workloads"]) for own in size["nodes"]]
        zones = Counter()
        for own, here in zip(size["nodes"], apps, strict=True):
            zones[own["labels"][ZONE]] += here["shop/web"]
            self.assertLessEqual(here["shop/db"], 1)
            self.assertTrue(here["shop/db"] or not here["shop/cache"])
            self.assertTrue(own["type"] == "gpu" or not here["ml/train"])
            self.assertNotEqual(own["type"], "arm")
            self.assertLessEqual(own["load"]["cpu"], 90)
        self.assertEqual(zones, {"a": 2, "b": 2, "c": 2})
        self.assertEqual(sum(apps, Counter()).total(), 14)
        self.assertEqual([own["workload"] for own in size["unplaced"]], ["shop/tied-7d9f-0"])
        self.assertIn("hostname=c2", size["unplaced"][0]["reason"])
        self.assertLessEqual(size["lowest_price"], size["price"])

    def test_each_wish_shows_in_the_price(self):
        asked = self.ruled_cluster()
        plain = self.json_of("size", *asked)
        self.assertLess(self.json_of("size", *asked, "--any-architecture")["price"], plain["price"])
        for wish, types in ((("--types", "l*,gpu"), {"large", "gpu"}), (("--max-types", "1"), {"gpu"})):
            size = self.json_of("size", *asked, *wish)
            self.assertEqual({own["type"] for own in size["nodes"]}, types)
            self.assertGreater(size["price"], plain["price"])
        self.assertIn("nearest is large", self.run_evenkeel("size", *asked, "--types", "larg", status=1).stderr)

    def test_a_spread_by_host_does_not_take_a_node_for_each_replica(self):
        for seed in range(CASES):
            rng = random.Random(seed)
            counts = {app: rng.randint(3, 12) for app in ("web", "api")}
            items = pods("shop/big", "abc", {"cpu": str(rng.randint(1, 3))})
            for app, count in counts.items():
                items += pods(f"shop/{app}", ("abc" * 4)[:count], {"cpu": "300m"}, **spread(app, HOST))
            for catalog in ((), self.catalog()):
                size = self.json_of("size", *self.three_zones(*items), *catalog, "--effort", "0.02")
                self.assertEqual(size["unplaced"], [], seed)
                self.assertLess(size["price"] or 0, 1.8, seed)
                for app in counts:
                    held = [sum(app in name for name in own["workloads"]) for own in size["nodes"]]
                    self.assertLessEqual(max(held) - min(held), 1, seed)
        few = self.three_zones(*pods("shop/web", "abc" * 4, {"cpu": "100m"}, **spread("web", HOST)))
        self.assertEqual(self.json_of("size", *few, *self.catalog())["price"], 0.1)

    def test_one_type_is_the_cheapest_of_the_single_types(self):
        catalog = self.catalog("name,cpu,memory,price\ntiny,1,8Gi,0.1\nhalf,4,16Gi,0.5\nfull,8,32Gi,0.7\n")
        items = pods("shop/web", "abc", {"cpu": "500m"}, **apart("web", ZONE)) + pods("shop/big", "aa", {"cpu": "3"})
        items += pods("shop/mid", "abc" * 3, {"cpu": "100m"})
        self.assertEqual(self.json_of("size", *self.three_zones(*items), *catalog, "--max-types", "1")["price"], 1.5)

    def test_it_says_what_its_price_does_not_cover(self):
        said = " ".join(self.run_evenkeel("size", *self.ruled_cluster()).stdout.split())
        self.assertIn("not compared with today's", said)
        self.assertNotIn("% less", said)
        size = self.json_of(
            "size", *self.three_zones(*pods("shop/web", "a")), *self.catalog(CATALOG.replace(ARCH, "x"))
        )
        self.assertIn(f"no column {ARCH}", size["notes"][-1])

    def test_a_fleet_that_must_survive_has_spares(self):
        asked = (*self.three_zones(*pods("shop/web", "aaabbbccc")), *self.catalog(), "--types", "medium")
        for survive, nodes in (("none", 3), ("node", 4), (ZONE, 5)):
            self.assertEqual(len(self.json_of("size", *asked, "--survive", survive)["nodes"]), nodes)

    def test_without_a_catalogue_it_chooses_among_todays_nodes(self):
        size = self.json_of("size", *self.three_zones(*pods("shop/web", "abc", {"cpu": "4"})))
        self.assertEqual((len(size["nodes"]), size["fewest_nodes"], size["price"]), (2, 2, None))
        self.assertLess({own["name"] for own in size["nodes"]}, set("abc"))

    def test_the_page_keeps_markup_as_text(self):
        catalog = self.catalog(CATALOG.replace("medium", "<script>m"))
        page = self.run_evenkeel("size", *self.three_zones(*pods("shop/web", "abc")), *catalog, "-o", "html").stdout
        self.assertNotIn("<script", page)
        self.assertIn("&#60;script&#62;m", page)
        self.assertIn("A month costs 1,314 today and would cost 139", page)

    def test_each_command_of_the_guide_runs(self):
        lines = (ROOT / "docs/questions.md").read_text().splitlines()
        commands = [
            line.split("#")[0].split(">")[0].split()[1:]
            for line in lines
            if line.startswith("    evenkeel") and "--demo" in line
        ]
        self.assertGreater(len(commands), 5)
        for words in commands:
            self.assertTrue(
                self.run_evenkeel(*(ROOT / own if own.startswith("examples/") else own for own in words)).stdout
            )


def cheapest(types, prices, shapes, counts):
    """The least price of nodes that hold so many of each shape, by dynamic programming."""
    fillings = []
    for filling in itertools.product(*(range(count + 1) for count in counts)):
        load = [sum(count * shape[at] for count, shape in zip(filling, shapes, strict=True)) for at in (0, 1)]
        fitting = [
            price for (cpu, memory), price in zip(types, prices, strict=True) if load[0] <= cpu and load[1] <= memory
        ]
        if fitting and any(filling):
            fillings.append((filling, min(fitting)))

    @functools.cache
    def least(left):
        rests = ((tuple(map(int.__sub__, left, filling)), price) for filling, price in fillings)
        return min((price + least(rest) for rest, price in rests if min(rest) >= 0), default=0)

    return least(counts)


if __name__ == "__main__":
    unittest.main()
