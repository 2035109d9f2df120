"""Where the API is, and which addresses may be trusted with a token."""

from urllib.parse import urlsplit

from storage.errors import InputError

PUBLIC_API = "https://api.github.com"
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


def check_address(address: str) -> str:
    """Return the address without a trailing slash. Messages omit it: it may hold a secret."""
    parts = urlsplit(address.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError("The API's address must be a URL, such as https://HOST/api/v3.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            "The API's address must hold no credentials or query. Put the token in GITHUB_TOKEN."
        )
    return parts.geturl().rstrip("/")


def is_private_channel(address: str) -> bool:
    """Return whether a token sent there is encrypted, or stays on this machine."""
    parts = urlsplit(address)
    return parts.scheme == "https" or parts.hostname in _LOOPBACK


def serves_github_com(address: str) -> bool:
    """Return whether an API is GitHub's own or a relay on this machine, and not an Enterprise's."""
    return same_service(address, PUBLIC_API) or urlsplit(address).hostname in _LOOPBACK


def same_service(one: str, other: str) -> bool:
    """Return whether two addresses are on one host."""
    return urlsplit(one).hostname == urlsplit(other).hostname


def graphql_address(address: str) -> str:
    """Return GraphQL's address. Enterprise Server has it at /api/graphql, beside /api/v3."""
    return address.removesuffix("/v3") + "/graphql"
