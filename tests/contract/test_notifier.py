import traceback

import pytest

from adapters.telegram import Telegram
from application.ports.notices import Undelivered
from tests.fakes.notices import FakeNotifier
from tests.support.bot_api import CHAT, TOKEN, bot_api


@pytest.fixture
def server():
    with bot_api() as server:
        yield server


@pytest.fixture(params=["fake", "telegram"])
def ends(request):
    """The notifier, and the chat behind it."""
    if request.param == "fake":
        return (FakeNotifier(),) * 2
    server = request.getfixturevalue("server")
    return Telegram(server.url, TOKEN, CHAT), server


def undelivered(notifier, text="Olá"):
    with pytest.raises(Undelivered) as raised:
        notifier.send(text)
    assert TOKEN not in "".join(traceback.format_exception(raised.value))
    return raised.value


def test_the_text_arrives_as_it_is(ends):
    notifier, chat = ends
    notifier.send("*Relatório_18* <b>[x](y)</b> 🚚")
    assert chat.texts == ["*Relatório_18* <b>[x](y)</b> 🚚"]


@pytest.mark.parametrize(("status", "retry_after"), [(400, None), (429, 7), (500, None), (502, None)])
def test_a_refusal_says_how_long_to_wait(ends, status, retry_after):
    notifier, chat = ends
    chat.refuse(status, retry_after)
    error = undelivered(notifier)
    assert (error.retry_after, chat.texts) == (retry_after, [])
    assert str(status) in str(error)


def test_no_markup_is_asked_for(server):
    Telegram(server.url, TOKEN, CHAT).send("Olá")
    assert "parse_mode" not in server.messages[0]


def test_telegram_s_own_reason_is_kept(server):
    assert "chat not found" in str(undelivered(Telegram(server.url, TOKEN, "1")))
    assert "too long" in str(undelivered(Telegram(server.url, TOKEN, CHAT), "x" * 4097))


def test_a_server_that_hangs_is_given_up_on(server):
    server.hang(5)
    assert "Timeout" in str(undelivered(Telegram(server.url, TOKEN, CHAT, timeout=0.2)))
