"""Class codes, and the secret tokens with which browsers identify themselves."""

import hashlib
import re
import secrets

from .errors import MembershipError

# No vowels, so that a code spells no word, and no characters that look alike.
CODE_ALPHABET = "2346789BCDFGHJKMNPQRTVWXY"
CODE_LENGTH = 6


def generate_code() -> str:
    """Return a random class code."""
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))


def normalize_code(text: str) -> str:
    """Return a typed code in upper case, without spaces or punctuation.

    >>> normalize_code(" bcd-234 ")
    'BCD234'
    """
    return re.sub("[^A-Z0-9]", "", text[:100].upper())


def hash_token(token: str) -> str:
    """Return the stored form of `token`, or raise MembershipError if it is malformed."""
    if not re.fullmatch("[A-Za-z0-9_-]{32,64}", token):
        raise MembershipError("This tab has no valid class token. Reload the page.")
    return hashlib.sha256(token.encode()).hexdigest()
