"""Records what a release offers, by its own program and client library: python3 -B record.py BUILD

It writes into the folder that has the release's version for a name, where world.json must already be. The fixtures of
a release are never recorded again from a later build.
"""
import base64
import contextlib
import ctypes
import gzip
import json
import os
import re
import select
import signal
import socket
import sys
import tempfile
import threading
import time
from ctypes import c_bool, c_char, c_char_p, c_double, c_int, c_uint64, c_void_p

import surface
from released import Build, Caller, Server, wait_for

build = Build(sys.argv[1])
folder = os.path.join(os.path.dirname(os.path.abspath(__file__)), build.output("--version").split()[1])
library = ctypes.CDLL(build.client)
library.ep_client_connect.restype = library.ep_client_replica.restype = c_void_p
library.ep_client_call.restype = library.ep_replica_facts.restype = c_char_p
library.ep_replica_get.restype = c_bool

WALKER, HOPPER, LANDER = 9, 10, 7


class Options(ctypes.Structure):
    _fields_ = [("server", c_char_p), ("token", c_char_p), ("udp", c_bool), ("timeout_ms", c_int), ("tls", c_bool),
                ("tls_trust", c_char_p), ("reserved", c_uint64 * 8)]


class Input(ctypes.Structure):
    _fields_ = [("entity", c_uint64), ("walks", c_bool), ("move", c_double * 3), ("torque", c_double * 3),
                ("run", c_bool), ("jump", c_bool), ("turns", c_bool), ("yaw_deg", c_double), ("pitch_deg", c_double),
                ("reserved", c_uint64 * 4)]


class Sighting(ctypes.Structure):
    _fields_ = [("frame", c_char * 96), ("motion", c_int), ("pose", c_double * 13), ("reserved", c_uint64 * 4)]


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def write_lines(name, lines):
    with open(f"{folder}/{name}", "w", encoding="utf-8") as fixture:
        fixture.writelines(f"{line}\n" for line in lines)


class Client:
    """The released C client."""

    def __init__(self, port, token, udp=False):
        self.error = ctypes.create_string_buffer(1024)
        options = Options(f"127.0.0.1:{port}".encode(), token and token.encode(), udp)
        self.client = c_void_p(library.ep_client_connect(ctypes.byref(options), self.error))
        self.replica = self.client and c_void_p(library.ep_client_replica(self.client))

    def attempt(self, method, params):
        return library.ep_client_call(self.client, method.encode(), compact(params).encode(), self.error)

    def __call__(self, method, /, **params):
        result = self.attempt(method, params)
        assert result is not None, f"{method}: {self.error.raw[132:].split(bytes(1))[0]}"
        return json.loads(result)

    def refused(self, method, /, **params):
        assert self.attempt(method, params) is None, f"{method} was not refused"

    def poll(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            library.ep_client_poll(self.client, 5)

    def give(self, entity, **controls):
        library.ep_replica_input(self.replica, ctypes.byref(Input(entity, **controls)))

    def sightings(self):
        ids = (c_uint64 * 100)()
        for entity in sorted(ids[:library.ep_replica_entities(self.replica, ids, 100)]):
            seen = Sighting()
            assert library.ep_replica_get(self.replica, c_uint64(entity), None, ctypes.byref(seen))
            facts = json.loads(library.ep_replica_facts(self.replica, c_uint64(entity)))
            yield {"frame": seen.frame.decode(), "motion": seen.motion, "position": seen.pose[:3],
                   "velocity": seen.pose[3:6], "orientation": seen.pose[6:10], "angular_velocity": seen.pose[10:],
                   "facts": facts}


class Tap:
    """Stands between clients and a server, and notes who said what: > and < on the stream, >> and << by UDP."""

    def __init__(self):
        self.notes, self.ends, self.is_open = [], {}, True
        self.outer, self.inner = socket.socket(type=socket.SOCK_DGRAM), socket.socket(type=socket.SOCK_DGRAM)
        self.outer.bind(("127.0.0.1", 0))
        self.thread = threading.Thread(target=self.relay, daemon=True)

    def start(self, server):
        self.server = ("127.0.0.1", server.port)
        self.inner.connect(self.server)
        self.thread.start()

    def port_for(self, name):
        listener = socket.create_server(("127.0.0.1", 0))
        self.ends[listener] = (name, None, None, None)
        return listener.getsockname()[1]

    def pass_stream(self, end):
        name, arrow, other, rest = self.ends.pop(end)
        if arrow is None:
            near, far = end.accept()[0], socket.create_connection(self.server)
            for link in near, far:
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.ends.update({near: (name, ">", far, b""), far: (name, "<", near, b"")})
        elif data := end.recv(1 << 20):
            *lines, rest = (rest + data).split(b"\n")
            self.notes += [(name, arrow, line.decode()) for line in lines]
            self.ends[end] = (name, arrow, other, rest)
            other.sendall(data)

    def relay(self):
        while self.is_open:
            for end in select.select([*self.ends, self.outer, self.inner], [], [], 0.005)[0]:
                with contextlib.suppress(ConnectionError):
                    if end is self.outer:
                        data, self.client = end.recvfrom(2000)
                        self.notes.append(("ada", ">>", base64.b64encode(data).decode()))
                        self.inner.send(data)
                    elif end is self.inner:
                        data = end.recv(2000)
                        self.notes.append(("ada", "<<", base64.b64encode(data).decode()))
                        self.outer.sendto(data, self.client)
                    else:
                        self.pass_stream(end)

    def hear(self, name, method):
        wait_for(lambda: any(note[:2] == (name, "<") and f'"method":"{method}"' in note[2] for note in self.notes))

    def stop(self):
        self.is_open = False
        self.thread.join()
        return self.notes


def serve_world(**variables):
    """Every recording starts from the same tick, as does every test."""
    for suffix in "", "-wal", "-shm":
        with contextlib.suppress(FileNotFoundError):
            os.remove(f"world.db{suffix}")
    build.output("run", f"{folder}/world.json", "--for", "2", "--save", "world.db")
    return Server(build, **variables)


def record_surface():
    for part, find in surface.PARTS.items():
        surface.write(find(build, None), f"{folder}/{part}.txt")
    lines = []
    for kind in "event", "frame_kind", "motion", "reason":
        name_of = ctypes.CDLL(build.sim)[f"ep_{kind}_name"]
        name_of.restype = c_char_p
        names = (name_of(number).decode() for number in range(256))
        lines += [f"{kind} {name} {number}" for number, name in enumerate(names) if name != "unknown"]
    write_lines("names.txt", sorted(lines))


def ask_questions(admin, spectator):
    admin("world.get")
    admin("server.get")
    spectator("world.definition")
    admin("entity.list")
    spectator("entity.list", limit=2, after="1")
    spectator("entity.get", entity="ferry", frame="Terra")
    spectator("frame.get", frame="Luna", time=100)
    spectator("frame.get", frame="Sun")
    spectator("system.list", frame="Sun", limit=2)
    spectator("class.get", **{"class": "shuttle"})
    spectator("ray.cast", frame="lander/interior", direction=[0, -1, 0])
    spectator("terrain.get", body="Terra", latitude_deg=12, longitude_deg=34)
    spectator("terrain.patch", body="Luna", spacing=500, side=2)
    admin("path.approach", entity="ferry", target="station")
    admin("plan.circularize", entity="ferry")
    admin("plan.hohmann", entity="ferry", altitude=4e5)
    admin("plan.plane_change", entity="ferry", inclination_deg=20)
    admin("plan.intercept", entity="ferry", target="station", flight_time=3000, trigger={"time": 100})
    admin("plan.match_velocity", entity="ferry", target="station", trigger={"time": 100})


def play(ada):
    ada("player.spawn", account="ada")
    ada("entity.control", entity="hopper", thrust=[0, 0.5, 0], torque=[0.1, 0, 0], assist=True, hold="surface_up")
    ada("entity.get", entity="hopper")
    burn = {"entity": "ferry", "trigger": "apoapsis", "delta_v": {"prograde": 20}, "key": "burn"}
    maneuver = ada("maneuver.add", **burn)["id"]
    ada("maneuver.add", **burn)
    ada.refused("maneuver.add", **{**burn, "finite": True})
    ada("maneuver.edit", entity="ferry", id=maneuver, trigger={"time": 500}, delta_v=[1, 2, 3])
    ada("maneuver.list", entity="ferry")
    ada("path.get", entity="ferry")
    ada("maneuver.cancel", entity="ferry", id=maneuver)
    ada.refused("maneuver.cancel", entity="ferry", id=maneuver)
    ada.refused("maneuver.add", entity="ferry", trigger={"time": 1}, delta_v=[1, 0, 0])
    ada("character.control", entity="walker", move=[0, 0, -1], run=True, yaw_deg=30, pitch_deg=-10)
    ada("entity.get", entity="walker")
    ada("character.pick_up", entity="porter", prop="parcel")
    ada("entity.get", entity="porter")
    ada("character.drop", entity="porter", speed=1)
    ada("character.sit", entity="porter", seat="pilot")
    ada("character.stand", entity="porter")
    ada.refused("character.sit", entity="ferry")
    ada("door.set", entity="ferry", door="ramp", open=True)
    ada("entity.get", entity="ferry")
    ada("door.set", entity="ferry", door="ramp", open=False)
    ada("hull.undock", entity="tender")
    ada("hull.dock", entity="tender", target="station", port="airlock", target_port="aft")
    ada("warp.request", rate=4)
    ada("message.send", data={"hail": 1})


def govern(admin):
    admin("entity.spawn", name="buoy", frame="Terra", orbit={"altitude": 5e5}, rotation_deg=[10, 20, 30], data=[1])
    admin.refused("entity.spawn", name="buoy")
    admin("entity.set", entity="buoy", owner="bo", extra_mass=5, access=["ada"], owner_data=2, server_data={"a": 3})
    admin("entity.teleport", entity="buoy", frame="Sun", position=[1e11, 0, 0], velocity=[0, 0, -3e4])
    admin("entity.push", entity="buoy", impulse=[1005, 0, 0], point=[0, 1, 0])
    admin("entity.get", entity="buoy")
    admin("entity.destroy", entity="buoy")
    admin("prop.bolt", entity="locker", bolted=False)
    admin("batch", commands=[{"method": "entity.spawn", "params": {"name": "twin", "position": [0, 2e11, 0]}},
                             {"method": "entity.remove", "params": {"entity": "twin"}}])
    admin("player.join", account="cy")
    admin("player.leave", account="cy", forget=True)
    admin("message.send", data="welcome", to="ada")
    admin("warp.set", rate=0)
    admin("save.checkpoint")
    admin("bookmark.add", name="here")
    admin("bookmark.remove", name="here")


def patch(admin):
    admin("class.set", **{"class": {"name": "ball", "kind": "prop", "shape": "sphere", "mass": 2}})
    admin("pad.set", body="Terra", pad={"name": "Cape", "latitude_deg": 28, "height": 10})
    admin("body.add", parent="Sun", body={"name": "Far", "gm": 1e13, "radius": 2e6, "orbit": {"periapsis": 5e11}})
    admin("world.set", players={"guests": True, "denied": ["ray.cast"]})


def make_mistakes(tap, ada, spectator):
    ada.refused("entity.spawn")
    ada.refused("entity.control", entity="lander", thrust=[0, 1, 0])
    ada.refused("entity.control", entity="hopper", thrust=[0, 2, 0])
    ada.refused("entity.get")
    ada.refused("no.such_method")
    spectator.refused("door.set", entity="lander", door="ramp", open=True)
    spectator.refused("entity.get", entity="porter")
    spectator.refused("frame.get", frame="Nowhere")
    spectator.refused("class.get", **{"class": "nothing"})
    Client(tap.port_for("forger"), "not.a.token")
    # The C client cannot be made to say these.
    stranger = Caller(tap.port_for("stranger"))
    stranger.exchange('{"jsonrpc":"2.0","id":"a","method":"world.get"}')
    stranger.exchange('{"jsonrpc":')
    stranger.exchange('{"jsonrpc":"2.0","id":2}')
    stranger.exchange('[{"jsonrpc":"2.0","id":3,"method":"hello","params":{"protocol":0}}]')


def converse(tap):
    admin = Client(tap.port_for("admin"), build.token("admin", "root"))
    admin("event.subscribe", after=0)
    spectator = Client(tap.port_for("spectator"), build.token("spectator", "eve"))
    ask_questions(admin, spectator)
    ada = Client(tap.port_for("ada"), build.token("player", "ada"))
    watch = ada("watch", entity="porter", limit=4, rate=5)["id"]
    tap.hear("ada", "snapshot")
    ada("unwatch", id=watch)
    play(ada)
    govern(admin)
    make_mistakes(tap, ada, spectator)
    spectator("watch", frame="Luna", encoding="binary", budget=2e5)
    spectator.poll(0.3)
    spectator("report", data=base64.b64encode(bytes([4]) + bytes(9)).decode())
    admin("entity.remove", entity="hopper")
    tap.hear("spectator", "replica.left")
    patch(admin)
    tap.hear("spectator", "replica.reset")
    spectator("unwatch")
    ada.refused("ray.cast", frame="Luna", direction=[1, 0, 0])
    ada("watch", entity="tender", limit=1)
    admin("entity.set", entity="tender", owner="bo")
    tap.hear("ada", "watch_ended")
    admin("player.list")
    admin("player.kick", account="eve", reason="be kind")
    admin("player.ban", account="mallory", reason="griefing")
    Client(tap.port_for("mallory"), build.token("player", "mallory"))
    admin("player.unban", account="mallory")
    Client(tap.port_for("pardoned"), build.token("player", "mallory"))
    admin("world.get")
    tap.hear("spectator", "kicked")
    Client(tap.port_for("guest"), None)


# What no later version, or no second run, need repeat. Only the type of each is kept.
VARYING = {"version", "rules", "hash", "message", "udp", "stats", "uptime", "save_bytes", "warp_achieved", "seq",
           "handle", "index"}


def masked(value, varies=False):
    if isinstance(value, dict):
        return {key: masked(inner, varies or key in VARYING) for key, inner in value.items()}
    if isinstance(value, list):
        return [masked(inner, varies) for inner in value]
    if isinstance(value, str):
        return "<text>" if varies or value.startswith("guest:") else value
    return "<number>" if varies and type(value) in (int, float) else value


def record_conversation():
    tap = Tap()
    with serve_world() as server:
        tap.start(server)
        converse(tap)
        notes = tap.stop()
    lines, heard = [], set()
    for name, arrow, line in notes:
        if arrow == ">":
            # How many reports there are is a matter of timing. The binary recordings have them.
            if not line.startswith('{"jsonrpc":"2.0","method":"report"'):
                lines.append(f"{name} > {line}")
            continue
        message = masked(json.loads(line))
        method = message.get("method", "") if isinstance(message, dict) else ""
        if method == "snapshot" or method.startswith("replica."):
            subject = (name, method, message["params"].get("id"), message["params"].get("name"))
            if subject in heard:
                continue
            heard.add(subject)
        elif "result" in message and "classes" in message["result"]:
            message["result"]["classes"][1:] = ["<more>"]
        if method != "binary_snapshot":
            lines.append(f"{name} < {compact(message)}")
    write_lines("conversation.txt", lines)


def move_about(admin, pilot, turn):
    """Runs the world for a moment under the pilot's inputs."""
    admin("warp.set", rate=1)
    pilot.give(WALKER, walks=True, move=(0.5, 0, -0.5), run=turn > 0, turns=True, yaw_deg=135 + turn, pitch_deg=-20)
    pilot.poll(0.25)
    pilot.give(HOPPER, move=(0.1, 0.3, -turn / 100), torque=(0.05, -0.5, turn / 200))
    pilot.give(WALKER, walks=True, move=(-0.25, 0, -1), run=turn > 0, jump=turn > 0)
    pilot.poll(0.25)
    admin("warp.set", rate=0)


def record_binary(name, udp):
    """Each = line has what the client showed once the world had paused, and the controls that the server then had."""
    tap = Tap()
    with serve_world(advertise_port=str(tap.outer.getsockname()[1])) as server:
        tap.start(server)
        admin = Client(server.port, build.token("admin", "root"))
        ada = Client(tap.port_for("ada"), build.token("player", "ada"), udp)
        ada.poll(0.1)
        ada("watch", entity="walker", encoding="binary")
        ada.poll(0.2)
        ada.give(LANDER, move=(0, 1, 0))
        for turn in 0, 30:
            move_about(admin, ada, turn)
            ada.poll(0.5)
            character = admin("entity.get", entity="walker")["character"]
            del character["grounded"]
            stop = {"tick": admin("world.get")["tick"], "sightings": list(ada.sightings()),
                    "walker": {"character": character},
                    "hopper": {"controls": admin("entity.get", entity="hopper")["controls"]}}
            tap.notes.append(("ada", "=", compact(stop)))
        notes = tap.stop()
    write_lines(name, (" ".join(note) for note in notes))


def physical(state, has_hash):
    """Later rules owe the same hash only at a checkpoint. A restart lets go of a player's controls."""
    left_out = "orbit", "apsides", "controls", "character"
    entities = [{key: entity[key] for key in entity if key not in left_out} for entity in state["entities"]]
    return {"tick": state["tick"], **({"hash": state["hash"]} if has_hash else {}), "entities": entities}


def record_save(name, ending):
    keyed = []

    def call_once(client, role, account, method, **params):
        keyed.append({"role": role, "account": account, "method": method, "params": params,
                      "result": client(method, **params)})

    with serve_world() as server:
        admin = Client(server.port, build.token("admin", "root"))
        admin("watch", entity="walker", encoding="binary")
        call_once(admin, "admin", "root", "entity.spawn", key="buoy", name="buoy", frame="Terra",
                  orbit={"altitude": 5e5}, data={"cargo": ["ore", 2.5]})
        admin("player.ban", account="mallory", reason="griefing")
        admin("class.set", **{"class": {"name": "ball", "kind": "prop", "shape": "sphere", "mass": 2}})
        admin("entity.spawn", name="ball", frame="lander/interior", position=[0, 0, 3], **{"class": "ball"})
        move_about(admin, admin, 0)
        admin("bookmark.add", name="journalled")
        ada = Client(server.port, build.token("player", "ada"))
        ada("watch", entity="walker", encoding="binary")
        call_once(ada, "player", "ada", "maneuver.add", key="burn", entity="ferry", trigger="apoapsis",
                  delta_v={"prograde": 20}, finite=True)
        move_about(admin, ada, 30)
        admin("save.checkpoint")
        admin("bookmark.add", name="checkpointed")
        # After a kill, only the journal in the -wal has the rest.
        move_about(admin, ada, -30)
        admin("player.ban", account="trudy")
        ada("door.set", entity="ferry", door="ramp", open=True)
        call_once(admin, "admin", "root", "entity.spawn", key="last", name="last", position=[1e11, 0, 0], data="word")
        server.stop(ending)
    for suffix in ["", "-wal"] if ending == signal.SIGKILL else [""]:
        with open(f"world.db{suffix}", "rb") as save, open(f"{folder}/{name}.db{suffix}.gz", "wb") as fixture:
            fixture.write(gzip.compress(save.read(), mtime=0))
    info = json.loads(build.output("info", "world.db", "--json"))
    info["format"] = info["history"][0]["rules"] = "<number>"
    facts = {"info": info, "keyed": keyed, "banned": ["mallory", "trudy"]}
    for moment in "journalled", "checkpointed", "end":
        state = json.loads(build.output("replay", "world.db", "--json", *["--at", moment] * (moment != "end")))
        facts[moment] = physical(state, moment == "checkpointed" or (moment == "end" and ending == signal.SIGTERM))
    events = "export", "events", "world.db"
    facts["events"] = list(map(json.loads, build.output(*events, "--format", "jsonl").splitlines()))
    trajectory = "export", "trajectories", "world.db", "--entity", "walker", "--to", "journalled", "--every", "1.25"
    facts["trajectory"] = list(map(json.loads, build.output(*trajectory, "--format", "jsonl").splitlines()))
    facts["columns"] = {"trajectories": build.output(*trajectory).splitlines()[0],
                        "events": build.output(*events).splitlines()[0]}
    # A line for each entity, event and keyed command.
    text = ",\n".join(f'"{key}":{compact(value)}' for key, value in facts.items())
    write_lines(f"{name}.json", ["{" + re.sub(r'(?<=[\[,])(?={"(id|event|role)":)', "\n ", text) + "}"])


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    record_surface()
    record_conversation()
    record_binary("binary-stream.txt", udp=False)
    record_binary("binary-udp.txt", udp=True)
    record_save("stopped", signal.SIGTERM)
    record_save("killed", signal.SIGKILL)
