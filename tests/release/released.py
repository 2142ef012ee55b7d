"""A build of Epicycle as an outside user has it: a program to run, and a port to call."""
import json
import os
import re
import signal
import socket
import subprocess
import time

SECRET = "a secret for tests, which guards nothing"
PATIENCE = 60
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("EPICYCLE_", "AGONES_"))}
ENVIRONMENT["EPICYCLE_SECRET"] = SECRET


def wait_for(find):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, "it never came"
        time.sleep(0.002)
    return found


class Build:
    def __init__(self, folder):
        self.program = os.path.abspath(f"{folder}/epicycle")
        self.sim = os.path.abspath(f"{folder}/sim/libepicycle-sim.so")
        self.client = os.path.abspath(f"{folder}/proto/libepicycle-client.so")

    def output(self, *words):
        return subprocess.check_output([self.program, *words], env=ENVIRONMENT, encoding="utf-8")

    def token(self, role, account):
        """The recorded conversation holds these, so they must outlive the project."""
        return self.output("token", "--role", role, "--account", account, "--for", "200y").strip()


class Server:
    """A paused server in the present folder, set up by variables alone."""

    def __init__(self, build, **variables):
        variables = {"listen": "127.0.0.1:0", "warp": "0", **variables}
        environment = {**ENVIRONMENT, **{f"EPICYCLE_{name.upper()}": value for name, value in variables.items()}}
        with open("log", "w") as log:
            self.process = subprocess.Popen([build.program, "serve"], env=environment, stdout=subprocess.DEVNULL,
                                            stderr=log)

    def find_port(self):
        with open("log") as log:
            text = log.read()
        assert self.process.poll() is None, text
        found = re.search(r"listening on 127\.0\.0\.1:(\d+)\D", text)
        return found and int(found[1])

    def __enter__(self):
        try:
            self.port = wait_for(self.find_port)
        except AssertionError:
            self.process.kill()
            raise
        return self

    def stop(self, number):
        self.process.send_signal(number)
        return self.process.wait()

    def __exit__(self, *_):
        assert self.process.returncode is not None or self.stop(signal.SIGTERM) == 0


class Caller:
    """JSON-RPC on a plain socket."""

    def __init__(self, port):
        self.stream = socket.create_connection(("127.0.0.1", port), PATIENCE).makefile("rw", encoding="utf-8")

    def exchange(self, line):
        print(line, file=self.stream, flush=True)
        while "method" in (reply := json.loads(self.stream.readline())):
            pass
        return reply

    def fault(self, method, params):
        """The reason, the path and the message of a refusal, or empty text for each."""
        reply = self.exchange(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
        error = reply.get("error", {"data": {}})
        return error["data"].get("reason", ""), error["data"].get("path", ""), error.get("message", "")
