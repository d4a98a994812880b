"""Each plugin of a descheduler's policy, where it must act and where it must not."""

import json
import time
import unittest

import yaml
from program_case import ProgramCase

BALANCE = (
    "RemoveDuplicates",
    "LowNodeUtilization",
    "HighNodeUtilization",
    "RemovePodsViolatingTopologySpreadConstraint",
)
REQUIRED, PREFERRED = (f"{word}DuringSchedulingIgnoredDuringExecution" for word in ("required", "preferred"))
LOW = {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}}


def ago(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - seconds))


def node(name, labels=None, **spec):
    metadata = {"name": name, "labels": {"host": name} | (labels or {})}
    return {
        "kind": "Node",
        "metadata": metadata,
        "spec": spec,
        "status": {"allocatable": {"cpu": 10, "memory": "9Gi", "pods": 99}},
    }


def pod(name, on, cpu=1, owner="ReplicaSet", metadata=None, status=None, **spec):
    app = name.partition("-")[0]
    owners = [{"kind": owner, "name": app}] if owner else []
    about = {"name": name, "labels": {"app": app}, "ownerReferences": owners, "creationTimestamp": ago(7200)}
    spec |= {"nodeName": on, "containers": [{"image": app, "resources": {"requests": {"cpu": cpu}}}]}
    return {
        "kind": "Pod",
        "metadata": about | (metadata or {}),
        "spec": spec,
        "status": {"phase": "Running"} | (status or {}),
    }


def pods(app, homes, **more):
    return [pod(f"{app}-{at}", home, **more) for at, home in enumerate(homes)]


def policy(plugins, evictor=None, **top):
    configs = [{"name": name, "args": args} for name, args in (plugins | {"DefaultEvictor": evictor}).items()]
    points = {"balance": [n for n in plugins if n in BALANCE], "deschedule": [n for n in plugins if n not in BALANCE]}
    profile = {
        "name": "p",
        "pluginConfig": configs,
        "plugins": {point: {"enabled": names} for point, names in points.items()},
    }
    return {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "profiles": [profile]} | top


class Descheduler(ProgramCase):
    def plan(self, config, items, nodes=("a", "b", "c")):
        """Such as `web-0>b` for a move and `web-0` for an eviction. A plan of moves must leave no more to make."""
        items = [node(own) if isinstance(own, str) else own for own in nodes] + items
        self.flags = ("-c", self.save("policy.yaml", yaml.safe_dump(config)), "-f", self.save("dump.json", items))
        plan = self.json_of("plan", *self.flags, "--out", "plan.json")
        self.run_evenkeel("check", *self.flags, "plan.json")
        self.findings = json.dumps(plan["findings"])
        moves = {action["workload"].removeprefix("default/"): action.get("to") for action in plan["actions"]}
        if all(moves.values()) and not plan["summary"]["cut_short"]:
            after = json.loads(json.dumps(items))
            for item in after:
                if item["metadata"]["name"] in moves:
                    item["spec"]["nodeName"] = moves[item["metadata"]["name"]]
            self.assertEqual(self.json_of("plan", *self.flags[:3], self.save("after.json", after))["actions"], [])
        return sorted(f"{name}>{to}" if to else name for name, to in moves.items())

    def test_duplicates_are_spread_as_far_as_there_are_nodes(self):
        config = policy({"RemoveDuplicates": {"excludeOwnerKinds": ["Job"]}})
        self.assertEqual(self.plan(config, pods("web", "aaa")), ["web-0>b", "web-1>c"])
        self.assertEqual(self.plan(config, pods("web", "aabb") + pods("job", "aaa", owner="Job")), [])

    def test_overused_nodes_shed_the_fewest_pods_to_underused_ones(self):
        config = policy({"LowNodeUtilization": LOW})
        crowded = [*pods("web", "aaaa"), pod("big", "a", 3), pod("mid", "b", 3)]
        self.assertEqual(self.plan(config, crowded), ["big>c"])
        self.assertEqual(self.plan(config, [*crowded, pod("other", "c", 3)]), [])
        self.assertIn("too few nodes", self.findings)
        self.assertEqual(self.plan(config, pods("web", "aaaaa")), [])
        self.assertEqual(self.plan(policy({"LowNodeUtilization": LOW | {"numberOfNodes": 1}}), crowded), [])
        around = {"useDeviationThresholds": True, "thresholds": {"cpu": 10}, "targetThresholds": {"cpu": 10}}
        self.assertEqual(len(self.plan(policy({"LowNodeUtilization": around}), pods("web", "aaaaaabbb"))), 2)

    def test_overuse_takes_the_lowest_priority_and_sees_nodes_that_lack_a_device(self):
        items = [pod("vip", "a", 3, priority=9), *pods("web", "aaaa")]
        self.assertEqual(len(self.plan(policy({"LowNodeUtilization": LOW}), items)), 2)
        gpu = node("g")
        gpu["status"]["allocatable"]["gpu"] = 1
        marks = {key: value | {"gpu": 20} for key, value in LOW.items()}
        self.assertEqual(len(self.plan(policy({"LowNodeUtilization": marks}), items, ("a", gpu))), 2)

    def test_no_plugin_undoes_what_another_does(self):
        both = policy({"LowNodeUtilization": LOW, "HighNodeUtilization": {"thresholds": {"cpu": 20}}})
        self.assertEqual(self.plan(both, pods("web", "aaaaaa"), "ab"), ["web-0>b"])
        wish = {"weight": 100, "preference": {"matchExpressions": [{"key": "host", "operator": "In", "values": ["b"]}]}}
        torn = pods("web", "aaaaaa", affinity={"nodeAffinity": {PREFERRED: [wish]}})
        config = policy({"LowNodeUtilization": LOW, "RemovePodsViolatingNodeTaints": {"includePreferNoSchedule": True}})
        self.assertEqual(
            self.plan(config, torn, ("a", node("b", taints=[{"key": "k", "effect": "PreferNoSchedule"}]))), []
        )

    def test_overuse_may_go_by_metrics(self):
        use = {"a": 8, "b": 1, "c": 3}
        metrics = [
            {"kind": "NodeMetrics", "metadata": {"name": n}, "usage": {"cpu": c, "memory": 1}} for n, c in use.items()
        ]
        metrics.append(
            {"kind": "PodMetrics", "metadata": {"name": "hot"}, "containers": [{"usage": {"cpu": 3, "memory": 1}}]}
        )
        config = policy({"LowNodeUtilization": LOW | {"metricsUtilization": {"source": "KubernetesMetrics"}}})
        plan = self.json_of(
            "plan", "-c", self.save("p", config), "-f", self.save("d", [*map(node, use), pod("hot", "a"), *metrics])
        )
        self.assertEqual([(action["workload"], action["to"]) for action in plan["actions"]], [("default/hot", "b")])

    def test_an_underused_node_is_emptied_wholly_or_not_at_all(self):
        config = policy({"HighNodeUtilization": {"thresholds": {"cpu": 20}}})
        self.assertEqual(self.plan(config, pods("web", "aabbb")), ["web-0>b", "web-1>b"])
        self.assertEqual(self.plan(config, [*pods("web", "abbb"), pod("bare", "a", owner=None)]), [])
        self.assertIn("without an owner", self.findings)
        self.assertEqual(self.plan(config, pods("web", "abc")), [])

    def test_a_spread_is_mended_and_a_soft_one_only_if_listed(self):
        def spread(homes, when):
            rule = {
                "maxSkew": 1,
                "topologyKey": "host",
                "whenUnsatisfiable": when,
                "labelSelector": {"matchLabels": {"app": "web"}},
            }
            return pods("web", homes, topologySpreadConstraints=[rule])

        name = "RemovePodsViolatingTopologySpreadConstraint"
        self.assertEqual(self.plan(policy({name: {}}), spread("aaaabb", "DoNotSchedule")), ["web-0>c", "web-1>c"])
        self.assertEqual(self.plan(policy({name: {}}), spread("aabc", "DoNotSchedule")), [])
        self.assertEqual(self.plan(policy({name: {}}), spread("aab", "ScheduleAnyway")), [])
        self.assertEqual(
            self.plan(policy({name: {"constraints": ["ScheduleAnyway"]}}), spread("aab", "ScheduleAnyway")), ["web-0>c"]
        )

        nodes = ("a", "b", node("c", taints=[{"key": "k", "effect": "NoSchedule"}]))
        soft = policy({name: {"constraints": ["ScheduleAnyway"]}})
        self.assertEqual(self.plan(soft, spread("aaaaab", "ScheduleAnyway"), nodes), ["web-0>b", "web-1>b"])

    def test_anti_affinity_moves_the_lowest_priority_in_the_namespaces_named(self):
        apart = {
            "podAntiAffinity": {REQUIRED: [{"topologyKey": "host", "labelSelector": {"matchLabels": {"app": "db"}}}]}
        }
        items = [
            pod("db-0", "a", affinity=apart, priority=5),
            pod("db-1", "a", affinity=apart),
            pod("db-2", "b", affinity=apart),
        ]
        name = "RemovePodsViolatingInterPodAntiAffinity"
        self.assertEqual(self.plan(policy({name: {}}), items), ["db-1>c"])
        self.assertEqual(self.plan(policy({name: {"namespaces": {"exclude": ["default"]}}}), items), [])
        self.assertEqual(self.plan(policy({name: {}}), items, "ab"), [])
        self.assertIn("No other node takes it", self.findings.replace("no other", "No other"))

    def test_node_affinity_is_mended_by_its_type(self):
        term = {"matchExpressions": [{"key": "host", "operator": "In", "values": ["c"]}]}
        items = [
            pod("must", "a", affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}),
            pod("wish", "a", affinity={"nodeAffinity": {PREFERRED: [{"weight": 1, "preference": term}]}}),
            pod("selector", "a", nodeSelector={"host": "c"}),
        ]
        for kind, moved in ((REQUIRED, ["must>c"]), (PREFERRED, ["wish>c"])):
            config = policy({"RemovePodsViolatingNodeAffinity": {"nodeAffinityType": [kind]}})
            self.assertEqual(self.plan(config, items), moved)
            self.assertEqual(self.plan(config, [*items, pod("full", "c", 10)]), [])

    def test_taints_that_are_examined_and_not_tolerated_are_left(self):
        taints = {"a": ("gpu", "NoSchedule"), "b": ("soft", "PreferNoSchedule")}
        nodes = [
            *(node(n, taints=[{"key": key, "value": "v", "effect": effect}]) for n, (key, effect) in taints.items()),
            "c",
        ]
        items = [*pods("web", "ab"), pod("ok", "a", tolerations=[{"operator": "Exists"}])]
        for args, moved in (
            ({}, ["web-0>c"]),
            ({"excludedTaints": ["gpu=v"]}, []),
            ({"includePreferNoSchedule": True, "includedTaints": ["soft"]}, ["web-1>c"]),
        ):
            self.assertEqual(self.plan(policy({"RemovePodsViolatingNodeTaints": args}), items, nodes), moved)

    def test_restarts_evict_even_a_pod_that_is_not_ready(self):
        looping = {"containerStatuses": [{"restartCount": 3, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}
        looping |= {
            "initContainerStatuses": [{"restartCount": 2}],
            "conditions": [{"type": "Ready", "status": "False"}],
        }
        items = [pod("web-0", "a", status=looping), pod("web-1", "a")]
        for args, evicted in (({}, []), ({"includingInitContainers": True}, ["web-0"])):
            config = policy(
                {"RemovePodsHavingTooManyRestarts": {"podRestartThreshold": 5, "states": ["CrashLoopBackOff"]} | args}
            )
            self.assertEqual(self.plan(config, items), evicted)

    def test_a_lifetime_evicts_at_the_usual_pace_and_heeds_markers(self):
        marked = pod("marked", "a", metadata={"annotations": {"karpenter.sh/do-not-disrupt": "true"}})
        items = [*pods("web", "ab"), pod("young", "a", metadata={"creationTimestamp": ago(60)}), marked]
        self.assertEqual(self.plan(policy({"PodLifeTime": {"maxPodLifeTimeSeconds": 3600}}), items), ["web-0", "web-1"])
        self.assertEqual(json.loads((self.folder / "plan.json").read_text())["summary"]["waves"], 2)
        self.assertIn("no policy asks", self.run_evenkeel("check", *self.flags[2:], "plan.json", status=1).stdout)

        def done(name, seconds):
            condition = {
                "type": "Ready",
                "status": "False",
                "reason": "PodCompleted",
                "lastTransitionTime": ago(seconds),
            }
            return pod(name, "a", owner="Job", status={"phase": "Succeeded", "conditions": [condition]})

        args = {
            "states": ["Succeeded"],
            "conditions": [{"reason": "PodCompleted", "minTimeSinceLastTransitionSeconds": 600}],
        }
        self.assertEqual(self.plan(policy({"PodLifeTime": args}), [*items, done("old", 900), done("new", 5)]), ["old"])

    def test_failed_pods_go_by_reason_age_and_owner(self):
        failed = {"phase": "Failed", "reason": "OutOfcpu"}
        items = [pod("x", "a", status=failed), pod("bare", "a", owner=None, status=failed), pod("well", "a")]
        items += [
            pod("new", "a", status=failed, metadata={"creationTimestamp": ago(9)}),
            pod("other", "a", status={"phase": "Failed"}),
        ]
        plugins = {"RemoveFailedPods": {"reasons": ["OutOfcpu"]}}
        self.assertEqual(self.plan(policy(plugins), items), ["x"])
        self.assertEqual(self.plan(policy(plugins, {"evictFailedBarePods": True}), items), ["bare", "x"])

    def test_the_evictor_replaces_our_protections(self):
        items = [
            pod("job", "a", owner="Job", status={"startTime": ago(900)}),
            pod("tmp", "a", volumes=[{"emptyDir": {"medium": "Memory"}}]),
            pod("agent", "a", owner="DaemonSet"),
            pod("vip", "a", priority=1000, priorityClassName="gold"),
            pod("invited", "a", owner=None, metadata={"annotations": {"descheduler.alpha.kubernetes.io/evict": ""}}),
            pod("device", "a", resourceClaims=[{"name": "gpu"}]),
            pod("waiting", ""),
        ]
        for evictor, evicted in (
            ({}, "job vip"),
            ({"podProtections": {"defaultDisabled": ["PodsWithLocalStorage", "DaemonSetPods"]}}, "agent job tmp vip"),
            ({"priorityThreshold": {"name": "gold"}}, "job"),
            ({"labelSelector": {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["job"]}]}}, "vip"),
            ({"minPodAge": "10m"}, "job"),
            ({"minReplicas": 2}, ""),
            ({"ignorePodsWithoutPDB": True}, ""),
        ):
            config = policy({"PodLifeTime": {"maxPodLifeTimeSeconds": 1}}, evictor)
            self.assertEqual(self.plan(config, items), sorted(["invited", *evicted.split()]), evictor)
        config = policy({"PodLifeTime": {"maxPodLifeTimeSeconds": 1}}, {"nodeFit": True})
        self.assertEqual(self.plan(config, [pod("free", "a"), pod("tied", "a", nodeSelector={"host": "a"})]), ["free"])

        config = policy({"PodLifeTime": {"maxPodLifeTimeSeconds": 1}}, {"nodeFit": True, "evictDaemonSetPods": True})
        tied = pod("failed", "a", status={"phase": "Failed"}, nodeSelector={"host": "a"})
        self.assertEqual(self.plan(config, [tied, pod("agent", "a", owner="DaemonSet")]), [])

    def test_limits_and_the_node_selector_hold(self):
        plugins, items = {"PodLifeTime": {"maxPodLifeTimeSeconds": 1}}, pods("web", "aabbcc")
        for top, count in (("PerNode", 3), ("PerNamespace", 1), ("Total", 1)):
            self.assertEqual(len(self.plan(policy(plugins, **{f"maxNoOfPodsToEvict{top}": 1}), items)), count)
        self.assertEqual(len(self.plan(policy(plugins, nodeSelector="host in (a,b)"), items)), 4)
        self.assertEqual(self.plan(policy(plugins, nodeSelector="host=a"), items), [])

    def test_a_saved_plan_evicts_no_more_than_todays_policy_allows(self):
        plugins = {"PodLifeTime": {"maxPodLifeTimeSeconds": 1}}
        dump = ("-f", self.save("dump", [node("a"), node("b"), *pods("web", "aab")]))
        self.run_evenkeel("plan", *dump, "-c", self.save("c", policy(plugins)), "--out", "plan")
        self.run_evenkeel("check", *dump, "-c", "c", "plan")
        for top, words in (("PerNode", "for each node"), ("PerNamespace", "for each namespace"), ("Total", "on all")):
            config = self.save("c", policy(plugins, **{f"maxNoOfPodsToEvict{top}": 1}))
            self.assertIn(f"limit {words}", self.run_evenkeel("check", *dump, "-c", config, "plan", status=1).stdout)

    def test_an_unknown_filter_is_named_and_stops_apply_also_after_an_import(self):
        config = policy({"RemoveDuplicates": {}})
        config["profiles"][0]["plugins"]["filter"] = {"enabled": ["DefaultEvictor", "Mystery"]}
        wrapped = {"kind": "ConfigMap", "data": {"policy.yaml": yaml.safe_dump(config)}}
        imported = self.run_evenkeel(
            "config", "import", self.save("map.yaml", yaml.safe_dump_all([{"kind": "Role"}, wrapped]))
        )
        self.assertIn("does not know the plugin Mystery", imported.stderr)
        for file in ("map.yaml", self.save("ours.yaml", imported.stdout)):
            for command in (("apply", "--auto-approve"), ("run", "--mode", "auto")):
                self.assertIn("the filter Mystery", self.run_evenkeel(*command, "-c", file, status=1).stderr)

    def test_a_misspelt_entry_stops_apply_since_its_limits_are_lost(self):
        config = self.save("p", json.dumps(policy({"RemoveDuplicates": {}})).replace("Evictor", "Evicter"))
        self.assertIn(
            "filter DefaultEvicter", self.run_evenkeel("apply", "--auto-approve", "-c", config, status=1).stderr
        )

    def test_what_the_descheduler_would_refuse_is_refused_with_its_place(self):
        for plugins, words in (
            ({"PodLifeTime": {"maxPodLifetimeSeconds": 1}}, "The nearest is maxPodLifeTimeSeconds"),
            ({"PodLifeTime": {}}, "would evict every pod"),
            ({"LowNodeUtilization": LOW | {"thresholds": {"cpu": 60}}}, "above the high threshold"),
            ({"RemoveDuplicates": {"namespaces": {"include": ["a"], "exclude": ["b"]}}}, "not both"),
        ):
            error = self.run_evenkeel(
                "config", "check", self.save("p.yaml", yaml.safe_dump(policy(plugins))), status=1
            ).stderr
            self.assertRegex(error, rf"p.yaml:\d+: .*{words}")


if __name__ == "__main__":
    unittest.main()
