"""Stands in for pvesh, over the stand-in's API. Like the real one, it returns only when a task has ended."""

import http.client
import json
import os
import ssl
import sys
import time
from urllib.parse import quote, urlencode

from stand_in import TOKEN


def call(method, path, parameters):
    trust = ssl.create_default_context(cafile=os.environ["PVESH_CA"])
    connection = http.client.HTTPSConnection(os.environ["PVESH_ADDRESS"], context=trust)
    query = urlencode(parameters)
    url = "/api2/json" + quote(path) + (f"?{query}" if method == "GET" else "")
    connection.request(method, url, None if method == "GET" else query, {"Authorization": f"PVEAPIToken={TOKEN}"})
    reply = connection.getresponse()
    if reply.status != 200:
        print(reply.reason, file=sys.stderr)
        sys.exit(255)
    return json.load(reply)["data"]


def main(verb, path, *words):
    parameters = {name.removeprefix("--"): value for name, value in zip(words[::2], words[1::2], strict=True)}
    if parameters.pop("output-format") != "json":
        sys.exit("not JSON")
    data = call({"get": "GET", "create": "POST"}[verb], path, parameters)
    if verb == "create" and str(data).startswith("UPID:"):
        while (task := call("GET", f"/nodes/{data.split(':')[1]}/tasks/{data}/status", {}))["status"] == "running":
            print("migration active")
            time.sleep(0.1)
        if task["exitstatus"] != "OK":
            sys.exit(task["exitstatus"])
    print(json.dumps(data))


if __name__ == "__main__":
    main(*sys.argv[1:])
