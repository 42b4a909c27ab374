"""Google's side of logging in: a service account's key, the token exchange, and a machine's metadata server."""

import base64
import json
import secrets
from functools import cache
from urllib.parse import parse_qs

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

MACHINE_EMAIL = "123456789-compute@developer.gserviceaccount.com"
REFRESH_TOKEN = "1//of-a-user"


@cache
def private_key(name="registered"):
    return rsa.generate_private_key(65537, 1024)  # Every task loads the key, which is slow for a long one.


def pem(key):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()


def _decode(part):
    return base64.urlsafe_b64decode(part + "==")


class Tokens:
    """Set `mint` to a function whose tokens a real API server accepts, where one backs the clusters."""

    def __init__(self, now):
        self.mint = lambda: f"ya29.{secrets.token_hex(16)}"
        self.lifetime = 3600
        self.expiry = {}
        self.claims = []
        self._now = now

    def issue(self):
        token = self.mint()
        self.expiry[token] = self._now() + self.lifetime
        return token

    def valid(self, token):
        return self._now() < self.expiry.get(token, 0)

    def _grant(self):
        return 200, {"access_token": self.issue(), "expires_in": self.lifetime, "token_type": "Bearer"}

    def exchange(self, data):
        form = parse_qs(data.decode())
        if form["grant_type"] == ["refresh_token"]:
            return self._grant() if form["refresh_token"] == [REFRESH_TOKEN] else (400, {"error": "invalid_grant"})
        assert form["grant_type"] == ["urn:ietf:params:oauth:grant-type:jwt-bearer"]
        signed, _, signature = form["assertion"][0].rpartition(".")
        try:
            private_key().public_key().verify(_decode(signature), signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        except InvalidSignature:
            return 400, {"error": "invalid_grant", "error_description": "Invalid JWT Signature."}
        self.claims.append(json.loads(_decode(signed.partition(".")[2])))
        return self._grant()

    def metadata(self, path, project):
        if path.endswith("/token"):
            return self._grant()
        if "/service-accounts/" in path:
            return 200, {"email": MACHINE_EMAIL, "scopes": ["https://www.googleapis.com/auth/cloud-platform"]}
        texts = {"": "", "project-id": project, "universe-domain": "googleapis.com"}
        name = path.rpartition("/")[2]
        return (200, texts[name].encode()) if name in texts else (404, b"")
