"""Names what a release offered and a build no longer does: surface.py PART BUILD FIXTURE

A fixture has a line for each subject, with its facts after a colon. Every fact must still hold, except that a range
may widen (min, max, fewest, longest) and a key may become optional (needs). A role that was refused, as in no_player,
must still be.
"""
import contextlib
import json
import re
import sqlite3
import subprocess
import sys
import urllib.request

from released import PATIENCE, Build, Caller, Server

LOWER_BOUNDS = {"minimum": "min", "minItems": "fewest"}
UPPER_BOUNDS = {"maximum": "max", "maxItems": "longest", "maxLength": "longest"}


def add(surface, subject, *facts):
    surface.setdefault(subject, set()).update(facts)


def add_schema(surface, subject, node, definitions, within=()):
    """A subject is a path of keys, since the names of a schema's definitions are no promise."""
    if "$ref" in node:
        name = node["$ref"].rsplit("/", 1)[1]
        if name not in within:
            add_schema(surface, subject, definitions[name], definitions, (*within, name))
        else:
            add(surface, subject, "nests")
        return
    types = node.get("type", [])
    add(surface, subject, *([types] if isinstance(types, str) else types), *map(json.dumps, node.get("enum", [])))
    add(surface, subject, *(f"{fact}={node[key]:.10g}" for key, fact in (LOWER_BOUNDS | UPPER_BOUNDS).items()
                            if key in node))
    add(surface, subject, *(f"needs={key}" for key in node.get("required", [])))
    for choice in node.get("anyOf", []):
        add_schema(surface, subject, choice, definitions, within)
    if "items" in node:
        add_schema(surface, f"{subject}[]", node["items"], definitions, within)
    for key, inner in node.get("properties", {}).items():
        add_schema(surface, f"{subject}/{key}", inner, definitions, within)


def world_keys(build, _):
    surface = {}
    schema = json.loads(build.output("reference", "schema"))
    add_schema(surface, "world", schema, schema["definitions"])
    return surface


def sections_of(markdown):
    """The rows of each table of a reference page, by the anchor of its heading."""
    sections = {}
    for heading, body in re.findall(r"^### (\S+)\n(.*?)(?=^#|\Z)", markdown, re.M | re.S):
        repeats = sum(anchor.split("-")[0] == heading for anchor in sections)
        sections[f"{heading}-{repeats}" if repeats else heading] = re.findall(r"^\| `(\w+)` \| (.*?) \| (Required\.)?",
                                                                              body, re.M)
    return sections


def add_table(surface, subject, rows, sections):
    add(surface, subject, *(f"needs={key}" for key, _, required in rows if required))
    for key, value, _ in rows:
        if link := re.fullmatch(r"\[(object|list)\]\(#(.*)\)", value):
            add(surface, f"{subject}/{key}", link[1])
            add_table(surface, f"{subject}/{key}", sections[link[2]], sections)
        else:
            choices = [json.dumps(choice) for choice in re.findall(r"`(\w+)`", value)]
            add(surface, f"{subject}/{key}", *(choices or [re.sub(r"\W+", "_", value).strip("_")]))


def bounds_in_refusal(admin, method, params, key, kind):
    """Only for recording, since the words of a message may change."""
    excess = {"text": "x" * 100000, "integer": 2000000000, "number": 1e300, "[x, y, z]": [1e300] * 3}[kind]
    numbers = re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", admin.fault(method, {**params, key: excess})[2])
    return [f"longest={numbers[-1]}"] if kind == "text" else [f"min={numbers[-2]}", f"max={numbers[-1]}"]


def add_bounds(surface, admin, method, rows, recorded):
    """No schema has the ranges of a method that is no command, so the server is given each end of each."""
    # Whatever can name something names what is not there, so that little is carried out.
    samples = {"text": "nothing", "integer": 1, "number": 1, "[x, y, z]": [1, 1, 1], "any JSON": 1}
    params = {key: samples[kind] for key, kind, required in rows if required or key == "entity" if kind in samples}
    for key, kind, _ in rows:
        subject = f"{method}/{key}"
        if kind not in samples or kind == "any JSON":
            continue
        facts = bounds_in_refusal(admin, method, params, key, kind) if recorded is None else recorded.get(subject, [])
        for fact in sorted(fact for fact in facts if "=" in fact):
            bound = float(fact.split("=")[1])
            value = "x" * int(bound) if kind == "text" else [bound] * 3 if kind == "[x, y, z]" else bound
            reason, path, _ = admin.fault(method, {**params, key: value})
            if reason not in ("invalid_params", "limit_exceeded") or not path.startswith(key):
                add(surface, subject, fact)


def greeted(server, token):
    caller = Caller(server.port)
    assert caller.fault("hello", {"protocol": 1, "token": token})[0] == ""
    return caller


def add_callers(surface, build, server, names):
    for role in "admin", "player", "spectator":
        token = build.token(role, role)
        caller = greeted(server, token)
        for name in names:
            # The caller is checked before the params, and these are never sound, so nothing is carried out.
            while (reason := caller.fault(name, {"no such key": 0})[0]) == "rate_limited":
                caller = greeted(server, token)
            add(surface, name, {"invalid_params": role, "forbidden": f"no_{role}"}.get(reason, reason))


def methods(build, recorded):
    surface = {}
    schema = json.loads(build.output("reference", "schema"))
    for rule in schema["properties"]["commands"]["items"]["allOf"]:
        add_schema(surface, rule["if"]["properties"]["method"]["const"], rule["then"]["properties"]["params"],
                   schema["definitions"])
    page = build.output("reference", "methods")
    sections = sections_of(page)
    names = list(sections_of(page.split("\n## Objects")[0]))
    with Server(build, world="sol", db="methods.db") as server:
        admin = greeted(server, build.token("admin", "admin"))
        for name in [name for name in names if name not in surface]:
            add_table(surface, name, sections[name], sections)
            add_bounds(surface, admin, name, sections[name], recorded)
        add_callers(surface, build, server, names)
    return surface


def command_line(build, _):
    surface = {}
    for name in re.findall(r"^ +epicycle (\w+)", build.output("--help"), re.M):
        page = build.output(name, "--help")
        add(surface, name)
        for star, flag, value in re.findall(r"^([* ]) --([\w-]+)( [A-Z][A-Z:]+ )?", page, re.M):
            add(surface, f"{name} --{flag}", "value" if value else "switch")
            add(surface, f"{name} --{flag}", *[f"EPICYCLE_{flag.upper().replace('-', '_')}"] * (star == "*"))
        for variable in re.findall(r"EPICYCLE_(?!TWO_WORDS)\w+", page):
            add(surface, name, variable)
        for line in re.findall(r"^  [a-z].*\|.*", page, re.M) if name == "ctl" else []:
            for usage in line.split("|"):
                add(surface, f"ctl {usage.split()[0]}")
    return surface


def metrics(build, _):
    surface = {}
    with Server(build, world="sol", db="metrics.db", metrics_token="scraper") as server:
        request = urllib.request.Request(f"http://127.0.0.1:{server.port}/metrics",
                                         headers={"Authorization": "Bearer scraper"})
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        page = opener.open(request, timeout=PATIENCE).read().decode()
    for name, kind in re.findall(r"^# TYPE (\w+) (\w+)", page, re.M):
        labels = " ".join(re.findall(rf"^{name}(?:_count)?{{(.*)}}", page, re.M))
        add(surface, name, kind, *(f"{label}:{value}" for label, value in re.findall(r'(\w+)="(.*?)"', labels)))
    return surface


def tables(build, _):
    surface = {}
    build.output("run", "sol", "--for", "1", "--save", "tables.db")
    with contextlib.closing(sqlite3.connect("tables.db")) as save:
        for table, column, kind in save.execute("SELECT t.name, c.name, c.type FROM sqlite_schema AS t, "
                                                "pragma_table_info(t.name) AS c WHERE t.type = 'table'"):
            add(surface, f"{table}.{column}", kind)
    return surface


def symbols(build, _):
    surface = {}
    for library, path in ("sim", build.sim), ("client", build.client):
        listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", path], text=True)
        for name in re.findall(r" (ep_\S+)", listing):
            add(surface, name, library)
    return surface


PARTS = {"methods": methods, "world-keys": world_keys, "command-line": command_line, "metrics": metrics,
         "tables": tables, "symbols": symbols}


def write(surface, path):
    with open(path, "w") as fixture:
        for subject, facts in sorted(surface.items()):
            print(f"{subject}:", *sorted(facts, key=lambda fact: ("=" in fact, fact)), file=fixture)


def read(path):
    with open(path) as fixture:
        return {subject: set(facts.split()) for subject, _, facts in (line.partition(":") for line in fixture)}


def values_of(name, facts):
    return [float(fact.split("=")[1]) for fact in facts if fact.startswith(f"{name}=")]


def still_holds(fact, facts):
    name, _, value = fact.partition("=")
    if name in LOWER_BOUNDS.values():
        return any(bound <= float(value) for bound in values_of(name, facts))
    if name in UPPER_BOUNDS.values():
        return any(bound >= float(value) for bound in values_of(name, facts))
    return name == "needs" or fact in facts


def losses(then, now):
    for subject, facts in then.items():
        if subject not in now:
            yield f"{subject} is gone"
            continue
        for fact in sorted(facts):
            if not still_holds(fact, now[subject]):
                yield f"{subject} had {fact}, and now has: {' '.join(sorted(now[subject]))}"
        for fact in sorted(now[subject] - facts):
            if fact.startswith("needs="):
                yield f"{subject} now needs {fact.split('=')[1]}"


if __name__ == "__main__":
    released = read(sys.argv[3])
    assert released, "the fixture is empty"
    sys.exit("\n".join(losses(released, PARTS[sys.argv[1]](Build(sys.argv[2]), released))) or None)
