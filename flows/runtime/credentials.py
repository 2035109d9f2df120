"""Keeps the secret parts of addresses out of Prefect's history and the terminal."""

import re
from typing import Any


def without_credentials(value: Any) -> Any:
    """Return JSON-like data with the user, password and query taken out of every address."""
    match value:
        case str():
            address = re.match(r"\s*([a-zA-Z+]+://)(?:[^/]*@)?([^?]*)", value)
            return address[1] + address[2] if address else value
        case list():
            return [without_credentials(item) for item in value]
        case dict():
            return {name: without_credentials(item) for name, item in value.items()}
    return value
