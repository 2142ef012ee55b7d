"""Prints y or n for each item of a JSON list, by whether a schema allows it: validate.py SCHEMA LIST"""
import json
import sys

from jsonschema import Draft7Validator

with open(sys.argv[1], encoding="utf-8") as schema_file, open(sys.argv[2], encoding="utf-8") as list_file:
    schema = json.load(schema_file)
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)
    print("".join("y" if validator.is_valid(item) else "n" for item in json.load(list_file)), end="")
