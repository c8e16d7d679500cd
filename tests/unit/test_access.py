import pytest

from domain.access import ANONYMOUS, ENVIRONMENT, LOCAL_ADMIN, Escopo, Reason, Roles, key_holder
from domain.errors import Refusal

ROLES = Roles(admins=("Chefe@example.com",), operadores=("@example.com",), leitores=("contador@example.org",))


@pytest.mark.parametrize(
    ("email", "escopos"),
    [
        ("chefe@EXAMPLE.com", {"admin"}),
        ("vendas@example.com", {"envio", "leitura"}),
        ("contador@example.org", {"leitura"}),
    ],
)
def test_an_address_gets_the_highest_role_that_lists_it(email, escopos):
    caller = ROLES.caller(email)
    assert (caller.autor, caller.escopos) == (email.lower(), escopos)


@pytest.mark.parametrize(
    "email",
    ["outro@example.org", "a@sub.example.com", "a@notexample.com", "a@example.com@example.net", "example.com", ""],
)
def test_anyone_else_has_no_role(email):
    assert ROLES.caller(email) is None


def test_an_administrator_may_everything_and_nobody_nothing():
    assert all(LOCAL_ADMIN.may(escopo) and not ANONYMOUS.may(escopo) for escopo in Escopo)
    assert {escopo for escopo in Escopo if ENVIRONMENT.may(escopo)} == {"envio", "leitura"}


@pytest.mark.parametrize("text", ["", " \n\u00a0", "a\0", "a" * 2001])
def test_a_change_needs_a_justification_that_can_be_stored(text):
    with pytest.raises(Refusal, match="justificativa"):
        Reason("erp", text)


@pytest.mark.parametrize("name", [" ", "a" * 61, "erp\nfalso", "chefe@example.com", "Sistema", "Administrador local"])
def test_a_key_cannot_have_a_name_that_misleads_the_audit(name):
    with pytest.raises(Refusal, match="nome"):
        key_holder(name, [Escopo.ENVIO])


def test_a_key_needs_a_scope():
    with pytest.raises(Refusal, match="escopo"):
        key_holder("erp", [])
