"""A stateful HTTPS stand-in for a Proxmox VE cluster, written from its documentation and source."""

import hashlib
import json
import re
import secrets
import ssl
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from cluster_state import Refused
from routes import Routes

TOKEN = "evenkeel@pve!test=0d5e7c1a-s3cret"
PASSWORD = "pass & w0rd"
# Every stand-in's exchanges, for check_schema.py.
EXCHANGES = []


@dataclass
class Exchange:
    version: str
    route: str
    parameters: dict
    status: int
    data: object


def route_table():
    for handler in vars(Routes).values():
        if callable(handler) and (handler.__doc__ or "").startswith(("GET", "POST")):
            method, path, *parameters = handler.__doc__.split()
            pattern = re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", path.replace("{kind}", "(?P<kind>qemu|lxc)"))
            yield method, re.compile(pattern), path, set(parameters), handler


ROUTES = list(route_table())


class Host(ThreadingHTTPServer):
    """One address of a stand-in. `entry` names the node behind it, or is None for a host that is never lost."""

    def __init__(self, stand_in, entry):
        super().__init__(("127.0.0.1", 0), Handler)
        self.stand_in, self.entry = stand_in, entry
        self.address = f"127.0.0.1:{self.server_port}"
        self.socket = stand_in.tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *_):
        """Clients that refuse the certificate, or are killed, are what the tests are after."""


class StandIn:
    """`before`, `odd` and `after` see each request as "METHOD path".

    If `before` or `after` returns True, the connection drops there. `odd` may return a Refused, or the bytes of a
    body, to be sent instead of the answer.
    """

    def __init__(self, state, folder):
        self.state, self.routes = state, Routes(state)
        self.lock = threading.RLock()
        self.calls, self.tickets, self.logins = [], {}, 0
        self.before = self.odd = self.after = lambda _: None
        self.certificate, key = folder / "pve.crt", folder / "pve.key"
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        command += [
            "-subj",
            "/CN=pve",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-keyout",
            key,
            "-out",
            self.certificate,
        ]
        subprocess.run(command, check=True, capture_output=True)
        self.fingerprint = (
            hashlib.sha256(ssl.PEM_cert_to_DER_cert(self.certificate.read_text())).digest().hex(":").upper()
        )
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.certificate, key)
        self.hosts = {}
        self.address = self.address_of(None)

    def address_of(self, node):
        """The address at which this node takes calls."""
        if node not in self.hosts:
            self.hosts[node] = Host(self, node)
        return self.hosts[node].address

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for host in self.hosts.values():
            host.shutdown()
            host.server_close()

    def log_in(self, parameters):
        if parameters != {"username": "root@pam", "password": PASSWORD}:
            raise Refused("authentication failure", 401)
        self.logins += 1
        ticket = f"PVE:root@pam:{self.logins}::{secrets.token_hex(8)}+/=="
        self.tickets[ticket] = secrets.token_hex(8)
        return {"username": "root@pam", "ticket": ticket, "CSRFPreventionToken": self.tickets[ticket]}

    def authenticate(self, method, headers):
        ticket = unquote(headers.get("Cookie", "")).removeprefix("PVEAuthCookie=")
        by_ticket = ticket in self.tickets and (
            method == "GET" or headers.get("CSRFPreventionToken") == self.tickets[ticket]
        )
        if not by_ticket and headers.get("Authorization") != f"PVEAPIToken={TOKEN}":
            raise Refused("invalid ticket or token", 401)

    def answer(self, method, path, parameters, headers):
        exchange = Exchange(self.state.version, f"{method} {path}", parameters, 500, None)
        # Odd rows break the schema on purpose, as real ones do.
        if not any(guest.odd_fields for guest in self.state.guests.values()):
            EXCHANGES.append(exchange)
        self.state.advance()
        if self.routes.entry and self.state.nodes[self.routes.entry].sick:
            raise Refused("ipcc_send_rec[1] failed: Connection refused")
        if (method, path) == ("POST", "/access/ticket"):
            exchange.data = self.log_in(parameters)
        else:
            exchange.data = self.dispatch(exchange, method, path, headers)
        exchange.status = 200
        return exchange.data

    def dispatch(self, exchange, method, path, headers):
        for own_method, pattern, template, known, handler in ROUTES:
            if own_method != method or not (match := pattern.fullmatch(path)):
                continue
            given, parts = exchange.parameters, {key: unquote(value) for key, value in match.groupdict().items()}
            exchange.route = f"{method} {template.replace('{kind}', parts.get('kind', ''))}"
            exchange.parameters = given | {key: value for key, value in parts.items() if key != "kind"}
            node = self.state.nodes.get(parts.get("node"))
            exchange.version = (node and node.version) or self.state.version
            self.authenticate(method, headers)
            if unknown := set(given) - known:
                raise Refused("Parameter verification failed.", 400, dict.fromkeys(unknown, "is not defined in schema"))
            if (
                "node" in parts
                and not (node and self.routes.up(node.name))
                and not path.endswith(("/wakeonlan", f"/{node.name}/config"))
            ):
                raise Refused("No route to host", 595)
            return handler(self.routes, given | parts)
        raise Refused(f"Method '{method} {path}' not implemented", 501)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        server, entry, url = self.server.stand_in, self.server.entry, urlsplit(self.path)
        path = url.path.removeprefix("/api2/json")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        call = f"{self.command} {path}"
        self.close_connection = True
        with server.lock:
            server.state.advance()
            if entry and not server.state.nodes[entry].online:
                return
            server.routes.entry = entry
            server.calls.append(call)
            if server.before(call):
                return
            odd = server.odd(call)
            try:
                if isinstance(odd, Refused):
                    raise odd
                if "Transfer-Encoding" in self.headers:
                    raise Refused("chunked transfer encoding not supported", 501)
                data = server.answer(self.command, path, dict(parse_qsl(url.query or body)), self.headers)
                status, reason, reply = 200, "OK", {"data": data}
            except Refused as refusal:
                status, reason, reply = refusal.status, refusal.reason, {"data": None}
                reply |= {"errors": refusal.errors} if refusal.errors else {}
                reply |= {"message": reason + "\n"} if server.state.major() >= 9 else {}
            text = json.dumps(reply).encode()
            if isinstance(odd, bytes):
                status, reason, text = 200, "OK", odd
            if server.after(call):
                return
        self.send_response(status, reason)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)
        self.close_connection = False

    do_GET = do_POST = serve  # noqa: N815

    def log_message(self, *_):
        pass
