"""The form of a service account's address. Standard library only."""

from __future__ import annotations

import re

from ..._errors import InputError

ADDRESS = r"[\w.+-]+@[\w.-]+"


def check_account(address: str, option: str) -> None:
    """The value is not quoted, since it may be a key that was given in the wrong place."""
    if not re.fullmatch(ADDRESS, address):
        raise InputError(f"{option} takes a service account's address, such as name@project.iam.gserviceaccount.com.")
