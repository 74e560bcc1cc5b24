"""A stand-in for an OpenID Connect provider, on loopback. It signs with PyJWT, and can be told to go wrong."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "pincite", "s3cret/+ %:x"
KEYS = {name: rsa.generate_private_key(65537, 2048) for name in ("first", "second")}


class IdentityProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}/realm"
        self.claims, self.userinfo, self.metadata = {}, {}, {}
        """Each is laid over what a right reply has."""
        self.key_id = "first"
        self.sign = lambda claims: jwt.encode(claims, KEYS[self.key_id], "RS256", {"kid": self.key_id})
        self.replies = {}
        """A status and a body to give in place of an endpoint's own."""
        self.codes = {}
        self.may_answer = threading.Event()
        self.may_answer.set()

    def handle_error(self, request, client_address):
        """A client that has given up is no fault."""

    def authorize(self, address):
        """Return the address to which a browser would be sent back."""
        asked = self.asked = dict(parse_qsl(urlsplit(address).query))
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        code = secrets.token_urlsafe()
        self.codes[code] = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def discovery(self):
        endpoints = {f"{name}_endpoint": f"{self.issuer}/{name}" for name in ("authorization", "token", "userinfo")}
        algorithms = {"id_token_signing_alg_values_supported": ["RS256", "HS256", "none"]}
        return {"issuer": self.issuer, "jwks_uri": f"{self.issuer}/keys"} | endpoints | algorithms | self.metadata

    def keys(self):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(KEYS[self.key_id].public_key(), as_dict=True)
        return {"keys": [key | {"kid": self.key_id}]}

    def token(self, form, authorization):
        client = [form.get("client_id"), form.get("client_secret")]
        if "token_endpoint_auth_methods_supported" not in self.metadata:
            client = [unquote(part) for part in base64.b64decode(authorization[6:]).decode().split(":")]
        if client != [CLIENT_ID, CLIENT_SECRET]:
            return 401, {"error": "invalid_client", "error_description": f"Wrong: {client}"}
        asked = self.codes.pop(form["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        if (asked.get("code_challenge"), asked.get("redirect_uri")) != (challenge.rstrip("="), form["redirect_uri"]):
            return 400, {"error": "invalid_grant", "error_description": f"Wrong: {form['code']}"}
        now = int(time.time())
        claims = {"iss": self.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 300, "nonce": asked["nonce"]}
        claims = {name: value for name, value in (claims | self.claims).items() if value is not None}
        return 200, {"access_token": "access", "token_type": "Bearer", "id_token": self.sign(claims)}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, name = self.server, self.path.rpartition("/")[2]
        provider.may_answer.wait(60)
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("content-length", 0))).decode()))
        endpoints = {
            "openid-configuration": lambda: (200, provider.discovery()),
            "keys": lambda: (200, provider.keys()),
            "token": lambda: provider.token(form, self.headers.get("authorization", "")),
            "userinfo": lambda: (200, {"sub": provider.claims["sub"]} | provider.userinfo),
        }
        status, body = provider.replies.get(name) or endpoints[name]()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
