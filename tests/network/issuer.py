"""An identity provider for the tests, on PyJWT.

issuer.py keys KID:ALGORITHM...    makes any of the keys that are missing, and prints the set of them
issuer.py sign KID:ALGORITHM CLAIMS [HEADERS]
"""

import json
import pathlib
import sys

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

MAKERS = {
    "RS256": lambda: rsa.generate_private_key(65537, 2048),
    "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
}


def private_key(kid, algorithm):
    path = pathlib.Path(f"{kid}.pem")
    if not path.exists():
        form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        path.write_bytes(MAKERS[algorithm]().private_bytes(*form))
    return serialization.load_pem_private_key(path.read_bytes(), None)


def public_jwk(kid, algorithm):
    key = private_key(kid, algorithm).public_key()
    return {"kid": kid, **json.loads(jwt.algorithms.get_default_algorithms()[algorithm].to_jwk(key))}


def main(action, *words):
    if action == "keys":
        print(json.dumps({"keys": [public_jwk(*word.split(":")) for word in words]}))
    else:
        kid, algorithm = words[0].split(":")
        headers = {"kid": kid, **json.loads(words[2] if len(words) > 2 else "{}")}
        print(jwt.encode(json.loads(words[1]), private_key(kid, algorithm), algorithm, headers), end="")


main(*sys.argv[1:])
