"""Prices in plans, and the catalogue that they come from."""

import unittest

from objects import ARCH, TYPE, node, pods
from question_case import CATALOG, QuestionCase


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


if __name__ == "__main__":
    unittest.main()
