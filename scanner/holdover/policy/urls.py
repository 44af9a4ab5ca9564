"""Targets and stores that are named by a URL."""

import re

_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*)://(?P<rest>.*)", re.DOTALL)
# Not urlsplit: people leave / ? # and @ unescaped in passwords, and it would take the rest of one for the path.
_USER = re.compile(
    r"""
    (?: [^:/?]* : (?: (?!\?\w+=) . )* @     # a password, up to the last @ before the query
      | [^:/?]* : (?![0-9]+[/?,]) .* @      # a password that itself looks like a query, and is not a port
      | [^/?]* @                            # a user or a token alone
    )?""",
    re.DOTALL | re.VERBOSE,
)


def is_url(name: str) -> bool:
    return _URL.match(name) is not None


def without_credentials(name: str) -> str:
    """Drop a URL's user, password and query, which may hold a token. Any other name is returned as it is."""
    url = _URL.match(name)
    if url is None:
        return name
    address = _USER.sub("", url["rest"], count=1).partition("?")[0]
    return f"{url['scheme'].lower()}://{address.rstrip('/')}"
