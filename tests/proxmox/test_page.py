"""The daemon's page, as a browser shows it."""

import contextlib
import json
import re
import sqlite3
import unittest

from browser import Browser
from cluster_state import GIB, Guest
from daemon_case import APPROVE_TOKEN, AUTO, DaemonCase, eventually
from selenium.webdriver import ActionChains, Keys

MARKUP = "<img src=x onerror=alert(1)>"
WORDS = {
    "move": "shop/web: here → there",
    "evict": "evict shop/web from here",
    "start": "start shop/web on here",
    "grow": "grow there by 3",
    "close": "close there (spare)",
    "open": "open there",
    "power-on": "power-on there",
    "power-off": "power-off there",
}


def kubernetes(nodes, homes, owner="checkout-service-backend"):
    """A dump with names as long as real ones, and a pod on the node of each number in `homes`."""
    names = [f"ip-10-{at // 250}-{at % 250}-{at * 7919 % 251}.eu-central-1.compute.internal" for at in range(nodes)]
    size = {"allocatable": {"cpu": "16", "memory": "64Gi", "pods": "110"}}
    made_by = [{"kind": "ReplicaSet", "name": owner, "controller": True}]
    for at, name in enumerate(names):
        labels = {"topology.kubernetes.io/zone": f"zone-{at % 3}", "pool": MARKUP if at % 2 else "general"}
        yield {"kind": "Node", "metadata": {"name": name, "labels": labels}, "status": size}
    for at, home in enumerate(homes):
        about = {"name": f"{owner}-7d9f8c6b54-{at:05}", "namespace": "production-shop", "ownerReferences": made_by}
        container = {"resources": {"requests": {"cpu": "250m", "memory": "2Gi"}}}
        yield {"kind": "Pod", "metadata": about, "spec": {"nodeName": names[home], "containers": [container]}}


class Page(DaemonCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def tearDown(self):
        self.assertEqual(self.browser.each("img"), [])
        self.assertNotRegex(self.browser.text("body"), r"undefined|null|NaN|Invalid Date")
        # A refused request is logged too, and some tests ask for one.
        self.assertEqual([line for line in self.browser.get_log("browser") if line["source"] != "network"], [])

    def launch_on(self, *source):
        self.source = list(source)
        daemon = self.launch()
        eventually(lambda: daemon.state()["planned_at"], "a plan")
        return daemon

    def launch_on_dump(self, items, *flags):
        self.given()
        dump = self.save("dump.json", "\n".join(map(json.dumps, items)))
        return self.launch_on("-f", dump, *flags)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, selector):
        for _ in range(60):
            self.press(Keys.TAB)
            if self.browser.execute_script("return document.activeElement.matches(arguments[0])", selector):
                return
        self.fail(f"the keyboard does not reach {selector}")

    def test_it_has_words_for_every_kind_of_action(self):
        self.given("ab", "aa")
        self.apply("--state-dir", "state")
        with contextlib.closing(sqlite3.connect(self.folder / "state/journal.sqlite")) as journal, journal:
            journal.executemany(
                "INSERT INTO steps (run, wave, kind, workload, source, node, reason, outcome, begun, spare, count) "
                "VALUES (1, 1, ?, 'shop/web', 'here', 'there', ?, 'done', 1, ?, 3)",
                [(kind, MARKUP, kind == "close") for kind in WORDS],
            )
        daemon = self.launch("--state-dir", "state")
        daemon.await_rounds(1)
        # The metrics list every kind that the program knows, so a new one fails here until it has words.
        kinds = re.findall(r'evenkeel_actions_total\{kind="([^"]+)"', daemon.get("/metrics")[1])
        self.assertEqual(set(kinds), set(WORDS))
        self.browser.visit(daemon)
        for words in WORDS.values():
            self.browser.await_text("#history", f"{words}\t{MARKUP}")

    def test_a_plan_is_approved_by_keyboard_and_the_page_follows_its_run(self):
        state = self.given("abc", "aa")
        state.add(Guest(102, "a", 12 * GIB, name=MARKUP))
        state.task_seconds = 3
        daemon = self.launch_asking("--interval", "1h", "--parallel", "1")
        page = self.browser
        page.visit(daemon, "#a")
        page.await_text("#plan-state", "waited for approval")
        page.await_text("#details", f"qemu/102 ({MARKUP})")
        self.assertIn("goes from", page.text("#details"))
        self.assertRegex(page.text("#figures"), r"Spread of cpu[\s\S]*Spread of memory\n[\d.]+ → ")
        for token in ("wrong", APPROVE_TOKEN):
            self.tab_to("#approve")
            self.press(Keys.ENTER)
            page.await_text("dialog", "needs a token")
            self.press(token, Keys.TAB, MARKUP, Keys.ENTER)
            if token == "wrong":
                page.await_text("#order-error", "not the token")
                page.execute_script("document.getElementById('by').value = ''; document.getElementById('name').focus()")
        page.await_text("#waves", "under way")
        page.await_text("#history", "under way")
        page.await_text("#plan-state", "Nothing to do.")
        page.await_text("#details", "stays at")
        self.assertEqual((len(state.started), page.text("#history").count("done")), (2, 2))
        self.assertIn(f"by {MARKUP} from 127.0.0.1", page.text("#history"))
        self.assertNotIn("→", page.text("#figures"))

    def test_it_says_when_the_daemon_is_paused_failing_or_gone(self):
        self.given("ab", "ab")
        daemon = self.launch(*AUTO, "--interval", "1h")
        page = self.browser
        page.visit(daemon)
        page.await_text("#role", "acting")
        self.assertEqual(page.text("button#pause, #decide"), "\n")
        self.evenkeel("pause")
        page.await_text("#role", "paused")
        daemon.stop()
        page.await_text("#error", "does not answer. What is shown is out of date")

        page.visit(daemon := self.launch())
        page.await_text("#role", "observing")
        self.server.before = lambda _: True
        page.await_text("#error", "out of date")
        self.assertIn("The last round failed", page.text("#error"))

    def test_a_changed_token_is_named(self):
        self.given("ab", "ab")
        daemon = self.launch("--listen-token-file", self.save("token", "sesame"))
        self.browser.visit(daemon, login="evenkeel:sesame@")
        self.browser.await_text("#role", "observing")
        daemon.stop()
        self.launch("--listen-token-file", self.save("token", "other"), "--listen", f"127.0.0.1:{daemon.port}")
        self.browser.await_text("#error", "The token is wrong, or has changed")

    def test_it_says_what_holds_the_daemon_back_and_until_when(self):
        self.given("abc", "aaa")
        page = self.browser
        daemon = self.launch("--patience", "1h")
        page.visit(daemon, "#qemu%2F100")
        page.await_text("#details", "could move, but balancing waits until the imbalance has lasted 60 min")
        self.assertRegex(page.text("#plan-state"), r"Nothing is planned for now. .*which is at \w+ \d+, \d{4}")
        page.visit(self.launch(*AUTO, "--moves-per-hour", "1"))
        page.await_text("#findings", "--moves-per-hour 1 allows no more until")
        self.assertNotIn("--max-moves", page.text("body"))

    def test_the_demo_has_a_marked_past_and_needs_no_token(self):
        self.given()
        daemon = self.launch_on("--demo", "--interval", "1h")
        page = self.browser
        page.visit(daemon)
        page.await_text("#trend-note", "is simulated")
        self.assertEqual(
            page.each("figure b"), ["Load", "Spread", "Nodes", "Waiting work", "Moves", "Energy saved", "Money saved"]
        )
        painted = "own.getContext('2d').getImageData(0, 0, own.width, own.height).data.some((value) => value)"
        self.assertTrue(all(page.each("canvas", painted)))
        by_day = page.text("figcaption")
        page.one("[name=range]").send_keys("m")
        eventually(lambda: page.text("figcaption") not in (by_day, ""), "the month")
        self.assertEqual(daemon.order("pause", token=""), 401)
        page.one("#approve").click()
        page.await_text("#history", "approved")
        page.one("#pause").click()
        page.await_text("#role", "paused")
        page.await_text("#pause", "Resume")

    def test_questions_and_misspelt_names_get_answers(self):
        self.given()
        page = self.browser
        page.visit(self.launch_on("--demo"))
        page.await_text("#cluster", "demo")
        self.assertIn("zone=a", page.each("#losses option", "own.value"))
        page.submit("#ask-lose", lose="zone=a")
        page.await_text("#answer", "Assuming --lose zone=a: 12 pods would find a node")
        page.submit("#ask-lose", lose="<img>")
        page.await_text("#answer", 'no node "<img>". The nearest is')
        page.submit("#ask-scale", owner="shop/web", count="13")
        page.await_text("#answer", "2 pods would find a node")
        page.submit("#ask-fit", like="shop/db")
        page.await_text("#answer", "more of shop/db fit now")
        page.one("#name").send_keys("shop/chace\n")
        page.await_text("#details", "The nearest name is shop/cache")
        self.assertTrue(page.current_url.endswith("#shop%2Fchace"))
        self.press(Keys.ESCAPE)
        eventually(lambda: not page.text("#details"), "it to close")

    def test_long_names_leave_room_for_reasons_at_any_width_and_in_the_dark(self):
        daemon = self.launch_on_dump(kubernetes(4, [0] * 24))
        page = self.browser
        page.visit(daemon)
        page.await_text("#waves", "evens out")
        self.assertIn("dump", page.text("#why"))
        self.assertEqual(daemon.read("plan")["actions"], self.as_json("plan")["actions"])
        self.evenkeel("run", "--mode", "auto", status=1)
        light = page.each("body", "getComputedStyle(own).backgroundColor")
        for width in (1280, 360):
            page.look(width, "dark")
            self.assertGreater(min(page.each(".actions td:nth-child(2)", "own.offsetWidth")), 250)
            eventually(lambda: page.each("html", "own.scrollWidth <= own.clientWidth")[0], "it to fit")
        self.assertNotEqual(page.each("body", "getComputedStyle(own).backgroundColor"), light)
        self.assertIn("memory 75% → 25%", page.text("#map"))

    def test_five_thousand_nodes_are_ranked_searched_and_small_on_the_wire(self):
        homes = [at % 4999 for at in range(149_990)]
        daemon = self.launch_on_dump(
            kubernetes(5000, homes), "--group-by", "pool", "--max-load", "100", "--interval", "1h"
        )
        page = self.browser
        page.visit(daemon)
        page.await_text("#map", f"{MARKUP}: 2,500 nodes")
        page.await_text("#charts", "no readings")
        self.assertEqual(len(page.each(".cells a", "1")), 5000)
        first_view = page.transfers()
        self.assertLess(sum(unpacked for _, _, unpacked in first_view), 1_000_000)
        self.assertLess(sum(unpacked for name, _, unpacked in first_view if "overview" in name), 200_000)
        self.assertLess(max(wire for _, wire, _ in first_view), 200_000)

        page.one("[name=sort]").send_keys("e")
        eventually(lambda: "ip-10-19-249-" in page.each(".tiles b")[0], "the empty node to lead")
        page.one("[name=group]").send_keys("z")
        page.await_text("#map", "zone-2: 1,666 nodes")
        page.one("[name=filter]").send_keys("ip-10-7-77-")
        eventually(lambda: len(page.each("#map a")) == 1, "one match")
        page.one(".tiles a").click()
        page.await_text("#details", "production-shop/checkout-service-backend-7d9f8c6b54-01827")


if __name__ == "__main__":
    unittest.main()
