"""A hub, its databases, and peers of it that are not reins."""

import hashlib
import json
import re
import socket
import sqlite3
import ssl
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from base64 import urlsafe_b64encode
from contextlib import closing
from pathlib import Path

from support import wait_until

PASSWORD = "a password for tests"


def browse(url, **form):
    """The status and the page at which a browser would end."""
    body = urllib.parse.urlencode(form).encode() if form else None
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(url, body, timeout=30)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.read().decode()


def query_of(url):
    return dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(url).query))


def challenge_of(verifier):
    return urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")


class Hub:
    def __init__(self, home, *flags, host="127.0.0.1", port=7461):
        self.home, self.host, self.port = home, host, port
        self.address = f"{host}:{port}"
        self.flags = ["--listen", str(port), "--address", self.address, *flags]
        self.start()

    def start(self):
        self.process, _ = self.home.spawn("reins-hub", "serve", *self.flags)
        self.log = self.home.logs[-1]
        self.name = re.search(r"login '(.*)'", self.log.read_text())[1]

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def password(self):
        return (self.home.path / "config/hub/first-password").read_text().strip()

    def sql(self, statement):
        with closing(sqlite3.connect(self.home.path / "data/hub/hub.db")) as database, database:
            return database.execute(statement).fetchall()

    def client(self, home, *flags):
        home.env["REINS_HUB"] = self.name
        return home.serve(*flags)

    def sign_in(self, home, user="owner", password=None):
        """Returns an MCP client of that home, signed in."""
        client = self.client(home)
        password = password or (self.password if user == "owner" else PASSWORD)
        status, page = browse(client.call("auth_login")["url"], user=user, password=password)
        assert (status, "Signed in" in page) == (200, True), page
        return client

    def add_member(self, admin, user, role, *flags):
        admin.json("cloud", "members", "set", user, role, *flags)
        admin.json("cloud", "password", user, stdin=PASSWORD)

    def enroll(self, admin, home, name, *flags):
        """Enrolls a home's agent as its operator would, starts it, and returns its selector."""
        token = admin.json("cloud", "token", name, *flags)
        home.run("reins-agent", "enroll", self.address, stdin=token["enrollment_token"] + "\r\n")
        home.cli("device", "info")
        await_online(admin, name)
        return f"cloud://{self.address}/org/{token['organization_id']}/asset/{token['asset_id']}"


def await_online(home, name, online=True, seconds=40):
    def is_so():
        return [d["name"] for d in home.json("cloud", "discover")["devices"]].count(name) == online

    wait_until(is_so, f"{name} is {'online' if online else 'offline'}", seconds)


class Peer:
    """Speaks the protocol of hub/link/door.h through Python's TLS, with a key of its own."""

    def __init__(self, hub, source="127.0.0.1"):
        self.hub, self.source = hub, source
        self.pem = pem = hub.home.folder / f"peer-{id(self)}.pem"
        make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=peer -out - -keyout -"
        pem.write_bytes(subprocess.run(make.split(), capture_output=True, check=True).stdout)
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.context.check_hostname = False
        self.context.verify_mode = ssl.CERT_NONE
        self.context.load_cert_chain(pem)

    def as_server(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.pem)
        return context

    def dial(self):
        line = socket.create_connection((self.hub.host, self.hub.port), 30, (self.source, 0))
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return line

    def open(self, call, token=None, **arguments):
        """The line, and the answer."""
        line = self.context.wrap_socket(self.dial())
        request = {"version": 1, "call": call, "token": token, "arguments": arguments}
        line.sendall(json.dumps(request).encode() + b"\n")
        with line.makefile() as answers:
            return line, json.loads(answers.readline())

    def ask(self, call, token=None, **arguments):
        """The result, or else the error's code and message as one text."""
        line, answer = self.open(call, token, **arguments)
        line.close()
        return answer.get("result", f"{answer.get('error_code')}: {answer.get('message')}")

    def code(self, verifier="v"):
        proof = {"code_challenge": challenge_of(verifier), "redirect_uri": "r"}
        return self.ask("authorize", user="owner", password=self.hub.password, **proof)["code"]

    def redeem(self, code, verifier="v", redirect_uri="r"):
        return self.ask("redeem", code=code, code_verifier=verifier, redirect_uri=redirect_uri)


class Postgres:
    """Debian's PostgreSQL, on a Unix socket in the folder of a home that is not root's."""

    def __init__(self, home):
        self.home = home
        self.bin = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
        self.url = f"postgresql:///postgres?host={home.folder}&user=hub"
        self._run("initdb", "--no-sync", "--username", "hub", "--auth", "trust")
        self.start()

    def _run(self, program, *words):
        argv = [self.bin / program, "-D", self.home.folder / "pg", *words]
        subprocess.run(argv, check=True, stdout=subprocess.DEVNULL, **self.home.popen)

    def start(self):
        options = f"-k {self.home.folder} -c listen_addresses="
        self._run("pg_ctl", "-o", options, "-l", self.home.folder / "pg.log", "start")

    def stop(self):
        self._run("pg_ctl", "-m", "immediate", "stop")
