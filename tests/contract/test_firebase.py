import time

import pytest

from adapters.firebase import FirebaseIdentities
from domain.errors import Unavailable
from tests.support.firebase import PROJECT, Firebase, signing_key

EMAIL = "ana@example.com"


@pytest.fixture
def firebase():
    with Firebase() as server:
        yield server


@pytest.fixture
def identities(firebase):
    return FirebaseIdentities(PROJECT, firebase.url)


def test_a_valid_token_gives_its_address_even_from_a_clock_slightly_ahead(firebase, identities):
    assert identities.verified_email(firebase.token(EMAIL, iat=int(time.time()) + 20)) == EMAIL


def test_any_other_token_is_refused(firebase, identities):
    now = int(time.time())
    tokens = {
        "expired": firebase.token(EMAIL, exp=now - 120),
        "never expires": firebase.token(EMAIL, exp=None),
        "from the future": firebase.token(EMAIL, iat=now + 1800),
        "wrong audience": firebase.token(EMAIL, aud="outro-projeto"),
        "wrong issuer": firebase.token(EMAIL, iss="https://securetoken.google.com/outro-projeto"),
        "empty subject": firebase.token(EMAIL, sub=""),
        "unverified": firebase.token(EMAIL, email_verified=False),
        "verified as text": firebase.token(EMAIL, email_verified="false"),
        "no address": firebase.token(None),
        "unsigned": firebase.token(EMAIL, algorithm="none"),
        "shared secret": firebase.token(EMAIL, algorithm="HS256", key="k" * 32),
        "another's signature": firebase.token(EMAIL, key=signing_key()),
        "unknown key": firebase.token(EMAIL, kid="other", key=firebase.keys["first"]),
        "no token": "não é um token",
    }
    assert {name: identities.verified_email(token) for name, token in tokens.items()} == dict.fromkeys(tokens)


def test_with_no_project_no_key_is_even_fetched(firebase):
    firebase.status = 503
    assert FirebaseIdentities("", firebase.url).verified_email(firebase.token(EMAIL, aud="")) is None


def test_an_outage_is_not_a_bad_token_and_passes(firebase, identities):
    firebase.status = 503
    with pytest.raises(Unavailable):
        identities.verified_email(firebase.token(EMAIL))
    firebase.status = 200
    assert identities.verified_email(firebase.token(EMAIL)) == EMAIL
