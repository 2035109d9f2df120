"""Sets the proxy variables so that a command can reach its Prefect server."""

import os
from urllib.parse import urlsplit


def reach_directly(api: str) -> None:
    """Exempt the server's host from any proxy, which could not reach this machine's loopback."""
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if direct != "*":
        both = ",".join(filter(None, [direct, urlsplit(api).hostname]))
        os.environ.update(no_proxy=both, NO_PROXY=both)


def spell_out_socks() -> None:
    """Rewrite socks://, as desktops write it, as socks5://. Otherwise httpx sends no request."""
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks", "socks5", 1)
