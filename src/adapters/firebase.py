"""Firebase Authentication: checks an ID token against the signing keys that Google publishes."""

import jwt

from domain.errors import Unavailable

_CLOCK_SKEW_S = 60


class FirebaseIdentities:
    def __init__(self, project_id: str, jwks_url: str) -> None:
        """With no project, sign-in by Firebase is off and every token is refused."""
        self._project_id = project_id
        self._keys = jwt.PyJWKClient(jwks_url, timeout=5)

    def verified_email(self, id_token: str) -> str | None:
        if not self._project_id:
            return None
        try:
            claims = jwt.decode(
                id_token,
                self._keys.get_signing_key_from_jwt(id_token),
                algorithms=["RS256"],
                audience=self._project_id,
                issuer=f"https://securetoken.google.com/{self._project_id}",
                leeway=_CLOCK_SKEW_S,
                options={"require": ["exp", "iat", "sub"], "strict_aud": True},
            )
        except jwt.PyJWKClientConnectionError as error:
            raise Unavailable("Firebase") from error
        except jwt.PyJWTError:
            return None
        return claims.get("email") if claims["sub"] and claims.get("email_verified") is True else None
