"""What the suites on questions share: small dumps, manifests and a catalogue."""

import os
from collections import Counter

from objects import ARCH, TYPE, ZONE, node
from program_case import ProgramCase

CASES = 200 if os.environ.get("EVENKEEL_FULL_TESTS") else 12
CATALOG = """name,kubernetes.io/arch,cpu,memory,pods,nvidia.com/gpu,price
small,amd64,2,8Gi,20,0,0.1
medium,amd64,4,16Gi,40,0,0.19
large,amd64,10,64Gi,110,0,0.6
arm,arm64,4,16Gi,40,0,0.12
gpu,amd64,8,32Gi,40,2,1.5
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
