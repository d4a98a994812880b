"""What if, how many more, and what to pay: as a user asks them, and against exhaustive answers."""

import functools
import itertools
import json
import os
import random
import unittest
from collections import Counter

from objects import ARCH, HOST, TYPE, ZONE, apart, claim, creator, mounts, near, node, pods, spread
from program_case import ROOT, ProgramCase

CASES = 200 if os.environ.get("EVENKEEL_FULL_TESTS") else 12
CATALOG = """name,kubernetes.io/arch,cpu,memory,pods,nvidia.com/gpu,price
small,amd64,2,8Gi,20,0,0.1
medium,amd64,4,16Gi,40,0,0.19
large,amd64,10,64Gi,110,0,0.6
arm,arm64,4,16Gi,40,0,0.12
gpu,amd64,8,32Gi,40,2,1.5
"""
MANIFEST = """# Source: shop/templates/service.yaml
apiVersion: v1
kind: Service
metadata: {name: new}
---
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: new, namespace: shop}
spec:
  replicas: 4
  template:
    metadata: {labels: {app: new}}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {labelSelector: {matchLabels: {app: new}}, topologyKey: kubernetes.io/hostname}
      containers:
      - {name: app, resources: {limits: {cpu: 2}}}
      volumes:
      - {name: data, persistentVolumeClaim: {claimName: new}}
"""


class QuestionCase(ProgramCase):
    def dump(self, *items):
        return "-f", self.save("dump.json", {"kind": "List", "items": list(items)})

    def three_zones(self, *items):
        nodes = [node(name, {ZONE: name, TYPE: "large", ARCH: "amd64"}) for name in "abc"]
        return self.dump(*nodes, *items)

    def manifest(self, *items):
        return self.save("manifest.json", {"kind": "List", "items": list(items)})

    def homes(self, *words):
        return Counter(fate["node"] for fate in self.json_of("plan", "--goal", "mend", *words)["waiting"])

    def catalog(self, text=CATALOG):
        return "--catalog", self.save("types.csv", text)


class Assumptions(QuestionCase):
    def test_every_output_opens_with_them(self):
        asked = (*self.three_zones(*pods("shop/web", "abc")), "--lose", f"{ZONE}=a", "--scale", "shop/web=5")
        for command in (["status"], ["plan"], ["explain", "b"], ["fit", "--like", "web"], ["size"]):
            self.assertEqual(self.json_of(*command, *asked)["assumes"], [f"--lose {ZONE}=a", "--scale shop/web=5"])
            for form in ("text", "markdown", "html"):
                text = self.run_evenkeel(*command, *asked, "-o", form).stdout
                self.assertIn("Assuming", text.split("<h1>")[-1].splitlines()[0])

    def test_nothing_that_rests_on_one_is_applied(self):
        self.run_evenkeel("plan", "--demo", "--add-nodes", "1:node-1", "--out", "plan.json")
        refusal = self.run_evenkeel("apply", "--demo", "plan.json", "--auto-approve", status=1).stderr
        self.assertIn("assumes --add-nodes 1:node-1", refusal)
        for command in (["apply"], ["run"], ["roll"], ["drain", "node-2"]):
            self.assertIn("--lose", self.run_evenkeel(*command, "--demo", "--lose", "node-1", status=1).stderr)

    def test_a_manifest_is_read_as_the_api_server_would(self):
        daemons = "---\nkind: DaemonSet\nmetadata: {name: log}\nspec: {template: {spec: {containers: [{name: a}]}}}\n"
        dump = self.three_zones(*pods("shop/web", "a" * 9))
        plan = self.json_of("plan", *dump, "--max-moves", "0", "--add-work", self.save("new.yaml", MANIFEST + daemons))
        nodes = {fate["workload"]: fate["node"] for fate in plan["waiting"]}
        self.assertEqual([nodes[f"default/log+{at}"] for at in (1, 2, 3)], ["a", "b", "c"])
        self.assertEqual(Counter(nodes[f"shop/new+{at}"] for at in range(1, 5)), {"b": 1, "c": 1, None: 2})
        fit = self.json_of("fit", *dump, "--manifest", self.save("new.yaml", MANIFEST))
        self.assertEqual((fit["now"], fit["after_moves"], len(fit["actions"])), (2, 3, 1))
        error = self.run_evenkeel("fit", *dump, "--manifest", self.save("none.yaml", "kind: Secret"), status=1).stderr
        self.assertRegex(error, r"^evenkeel: \S*none.yaml: it has no Deployment")

    def test_nodes_of_a_type_take_its_size_and_labels_in_each_zone(self):
        waiting = pods("shop/arm", [""] * 4, {"cpu": "3"}, nodeSelector={ARCH: "arm64"})
        plan = self.json_of("plan", *self.three_zones(*waiting), *self.catalog(), "--add-nodes", "3:ARM")
        self.assertEqual(
            Counter(fate["node"] for fate in plan["waiting"]), {"ARM+1": 1, "ARM+2": 1, "ARM+3": 1, None: 1}
        )

    def test_waiting_replicas_keep_their_spread_and_their_affinity_among_themselves(self):
        nodes = [node(name, {ZONE: zone}) for name, zone in zip("abc", "ppq", strict=True)]
        spread_out = pods("shop/new", [""] * 14, {"cpu": "2"}, **spread("new"))
        fates = self.json_of("plan", *self.dump(*nodes, *spread_out))["waiting"]
        zones = Counter({"a": "p", "b": "p", "c": "q"}.get(fate["node"]) for fate in fates)
        self.assertEqual(zones, {"p": 6, "q": 5, None: 3})
        companions = pods("shop/app", ["", ""], {"cpu": "4"}, **near("db")) + pods("shop/db", [""], {"cpu": "2"})
        homes = {fate["node"] for fate in self.json_of("plan", *self.dump(*nodes, *companions))["waiting"]}
        self.assertEqual((len(homes), None in homes), (1, False))

    def test_new_replicas_mount_the_claims_of_their_template(self):
        nodes = [node(name, {ZONE: zone}) for name, zone in zip("abc", "ppq", strict=True)]
        for kind, name, mode, homes in (
            ("ReplicaSet", "data", "ReadWriteOnce", {"a": 1}),
            ("ReplicaSet", "data", "ReadWriteMany", {"a": 1, "b": 2}),
            ("ReplicaSet", "data", "ReadWriteOncePod", {}),
            ("StatefulSet", "files", "ReadWriteMany", {"a": 1, "b": 2}),
            ("StatefulSet", "data-wiki-7d9f-0", "ReadWriteOncePod", {"a": 1, "b": 2, "c": 2}),
        ):
            dump = self.dump(
                *nodes, *claim(name, mode, "p"), *pods("shop/wiki", "a", {"cpu": "4"}, kind, **mounts(name))
            )
            for source in (dump, ("-f", self.save("snapshot.json", self.run_evenkeel("snapshot", *dump).stdout))):
                fitting = sum(homes.values())
                self.assertEqual(self.json_of("fit", *source, "--like", "shop/wiki-7d9f")["now"], fitting, (kind, mode))
                self.assertEqual(self.homes(*source, "--scale", "shop/wiki-7d9f=9"), homes | {None: 8 - fitting})

    def test_a_manifests_own_claim_and_node_name_bind_its_replicas(self):
        dump = self.three_zones(*pods("shop/web", "a"))
        for mode, fitting in (("ReadWriteOnce", 2), ("ReadWriteOncePod", 1), ("ReadWriteMany", 6)):
            manifest = self.manifest(creator("Deployment", "new", "4", **mounts("data")), *claim("data", mode))
            self.assertEqual(self.json_of("fit", *dump, "--manifest", manifest)["now"], fitting, mode)
        manifest = self.manifest(creator("Deployment", "new", "4", 3, nodeName="b"))
        self.assertEqual(self.homes(*dump, "--add-work", manifest), {"b": 2, None: 1})

    def test_an_added_daemon_set_follows_the_nodes(self):
        asked = (
            *self.three_zones(*pods("shop/web", "abc")),
            "--add-work",
            self.manifest(creator("DaemonSet", "log", "2")),
        )
        self.assertEqual(self.homes(*asked, "--lose", "a")[None], 0)
        self.assertEqual(self.json_of("fit", *asked, "--add-nodes", "1:a", "--cpus", "1")["now"], 3 * 7 + 8)
        for catalog, nodes in (((), 1), ((*self.catalog(), "--types", "medium"), 2)):
            size = self.json_of("size", *asked, *catalog, "--max-load", "100")
            self.assertEqual((len(size["nodes"]), size["unplaced"]), (nodes, []))

    def test_an_owner_that_is_added_again_is_named(self):
        dump = self.three_zones(*pods("shop/web", "abc"))
        for name, count in (("web", 1), ("new", 0)):
            notes = self.json_of("plan", *dump, "--add-work", self.manifest(creator("Deployment", name, "1")))["notes"]
            self.assertEqual(sum("already has of shop/web" in note for note in notes), count)

    def test_replicas_that_differ_are_copied_from_the_largest_or_the_named_revision(self):
        newer = json.loads(json.dumps(pods("shop/web", "b", {"cpu": "5"})).replace("7d9f", "8e0a"))
        dump = self.three_zones(*pods("shop/web", "aa"), *newer)
        fit = self.json_of("fit", *dump, "--like", "shop/web")
        self.assertEqual((fit["subject"], fit["now"]), ("shop/web-8e0a-0", 4))
        self.assertEqual(self.json_of("fit", *dump, "--like", "shop/web-7d9f")["now"], 23)
        self.assertIn("like shop/web-8e0a-0", self.json_of("plan", *dump, "--scale", "shop/web=4")["notes"][-1])

    def test_a_type_with_a_device_resembles_the_nodes_that_have_it(self):
        needs = {"nodeSelector": {"pool": "ml"}, "tolerations": [{"key": "gpu", "operator": "Exists"}]}
        dump = self.three_zones(
            node("g", {"pool": "ml"}, "gpu", **{"nvidia.com/gpu": "1"}),
            *pods("shop/web", "abc"),
            *pods("ml/train", ["g", ""], {"nvidia.com/gpu": "1"}, **needs),
        )
        self.assertEqual(self.homes(*dump, *self.catalog(), "--add-nodes", "1:gpu"), {"gpu+1": 1})

    def test_status_counts_waiting_work_when_it_judges_a_failure(self):
        dump = self.three_zones(*pods("shop/web", "abc"))
        for replicas, words in ((20, "fits on the rest"), (21, "would not all fit")):
            self.assertIn(words, self.run_evenkeel("status", *dump, "--scale", f"shop/web={replicas}").stdout)

    def test_senseless_counts_are_refused(self):
        for flag, value, words in (
            ("--add-nodes", "99999999:node-1", "10000"),
            ("--add-nodes", "node-1", "3:node-1"),
            ("--scale", "shop/web=-1", "whole number"),
            ("--scale", "monitoring/agent=3", "on each node"),
            ("--lose", "", "empty"),
        ):
            error = self.run_evenkeel("plan", "--demo", flag, value, status=1).stderr
            self.assertIn(flag, error)
            self.assertIn(words, error.replace(",", ""))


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


class Prices(QuestionCase):
    def test_a_plan_says_what_it_saves(self):
        asked = (*self.three_zones(*pods("shop/web", "abc")), *self.catalog(), "--goal", "pack")
        summary = self.json_of("plan", *asked)["summary"]
        self.assertEqual((summary["price_before"], summary["price_after"]), (1.8, 0.6))
        self.assertIn("1.80 → 0.60 an hour, or 1,314 → 438 a month", self.run_evenkeel("plan", *asked).stdout)

    def test_nodes_for_waiting_work_and_idle_ones_are_not_free(self):
        asked = (*self.three_zones(*pods("shop/web", "a", {"cpu": "6"})), *self.catalog())
        summary = self.json_of("plan", *asked, "--scale", "shop/web=2")["summary"]
        self.assertEqual((summary["price_before"], summary["price_after"]), (0.6, 1.2))
        self.assertIn("a further 876 a month: b and c", self.run_evenkeel("size", *asked).stdout)

    def test_a_node_without_a_price_is_named_and_never_free(self):
        dump = self.dump(node("a", {TYPE: "large"}), node("b", {TYPE: "odd"}), *pods("shop/web", "ab"))
        summary = self.json_of("plan", *dump, *self.catalog())["summary"]
        self.assertEqual((summary["price_before"], summary["unpriced_nodes"]), (None, ["b"]))
        self.assertIn("no price for b", self.run_evenkeel("status", *dump, *self.catalog()).stdout)
        config = self.save("c.yaml", "format: evenkeel.config/1\npools:\n- {name: own, nodes: [b], price: 0.25}\n")
        self.assertEqual(self.json_of("plan", *dump, *self.catalog(), "-c", config)["summary"]["price_before"], 0.85)

    def test_packing_empties_one_dear_node_before_two_cheap_ones(self):
        dump = self.dump(
            node("a", cpu="4"),
            node("b", cpu="4"),
            node("dear"),
            *pods("shop/web", ["a", "b", "dear", "dear"], {"cpu": "2"}),
        )
        asked = (*dump, "--goal", "pack", "--max-load", "100", "--node-price")
        for prices, after in (("dear=5,*=1", 2), ("dear=1.5,*=1", 1.5)):
            self.assertEqual(self.json_of("plan", *asked, prices)["summary"]["price_after"], after)

    def test_a_catalogue_reads_the_same_as_a_spreadsheet_saves_it(self):
        dump = self.three_zones(*pods("shop/web", "aabc"))
        clean = self.json_of("size", *dump, *self.catalog())
        header, *rows = CATALOG.splitlines()
        european = [row.replace(",", ";").replace(";0.", ";0,").replace(";1.5", ";1,50 €") for row in rows]
        for text in (
            "\r\n".join(["\ufeffPrices 2026;;;", "", header.upper().replace(",", ";"), ";;;;;;", *european, ""]),
            "\n".join([header, *reversed(rows)]).replace(",", "\t").encode("utf-16"),
            "\r".join(",".join(f'"{cell}"' for cell in row.split(",")) + ",," for row in (header, *rows)),
            CATALOG.replace(",", " , ").replace("8Gi", "8 GiB"),
            CATALOG.replace(",40,", ",40.0,"),
            CATALOG.replace(ARCH, "Architecture").replace("amd64", "x86_64").replace("arm64", "AArch64"),
        ):
            self.assertEqual(self.json_of("size", *dump, *self.catalog(text)), clean)

    def test_a_bad_catalogue_is_refused_with_its_line(self):
        for old, new, words in (
            ("0.19", "0", "types.csv:3: price"),
            ("0.19", "-1", "types.csv:3: price"),
            ("0.19", "0,19", "types.csv:3: this row has more cells"),
            ("0.19", '"1,190"', "may separate thousands"),
            ("arm,", "Small,", "types.csv:5: Small is already on line 2"),
            ("16Gi,40,0,0.19", "16,40,0,0.19", "types.csv:3: memory"),
            (",cpu,", ",vcpus,", "no column cpu"),
            (",price", ",cost", "no row has the columns name and price"),
        ):
            error = self.run_evenkeel("size", "--demo", *self.catalog(CATALOG.replace(old, new)), status=1).stderr
            self.assertIn(words, error)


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
