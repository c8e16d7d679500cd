"""A local server that publishes signing keys as Firebase does, and the ID tokens that go with them."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

PROJECT = "bi-comercial-teste"


def signing_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class _Keys(BaseHTTPRequestHandler):
    def do_GET(self):
        keys = [
            jwt.algorithms.RSAAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": kid, "alg": "RS256"}
            for kid, key in self.server.keys.items()
        ]
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"keys": keys}).encode())

    def log_message(self, *_):
        pass


class Firebase(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Keys)
        self.keys = {"first": signing_key()}
        self.status = 200
        self.url = f"http://127.0.0.1:{self.server_port}/jwk"
        self.variables = {"FIREBASE_PROJECT_ID": PROJECT, "FIREBASE_API_KEY": "web-key", "FIREBASE_JWKS_URL": self.url}
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def token(self, email, *, kid="first", key=None, algorithm="RS256", **changes):
        """A claim that is changed to `None` is left out."""
        now = int(time.time())
        claims = {
            "iss": f"https://securetoken.google.com/{PROJECT}",
            "aud": PROJECT,
            "sub": "uid-1",
            "iat": now,
            "exp": now + 3600,
            "email": email,
            "email_verified": True,
        }
        claims = {name: value for name, value in (claims | changes).items() if value is not None}
        signer = None if algorithm == "none" else jwt.Key.load(key or self.keys[kid], algorithm)
        return jwt.encode(claims, signer, algorithm, {"kid": kid})
