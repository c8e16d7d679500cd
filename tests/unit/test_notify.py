import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from application.notify import Notify
from domain.errors import Unavailable
from domain.notice import LIMIT, Item, compose
from domain.processamento import Status
from domain.tipo import TipoArquivo as Tipo
from tests.fakes.notices import FakeNotifier, FakeOutbox

LOTE = uuid.UUID(int=1)


def item(name="a.xlsx", tipo=Tipo.RELATORIO18, status=Status.SUCESSO, **more):
    return Item(nome_arquivo=name, tipo=tipo, status=status, **more)


def test_the_message_has_totals_per_tipo_then_errors_then_the_link():
    items = [
        item(linhas_efetivas=18_000, linhas_removidas=1),
        item(linhas_efetivas=250),
        item(linhas_efetivas=999, linhas_removidas=9, duplicado=True),
        item("*metas*.xlsx", Tipo.META, Status.ERRO, erro_mensagem="Faltam colunas."),
        item(tipo=Tipo.META, status=Status.IGNORADO, erro_mensagem="Sem linhas."),
    ]
    assert compose(LOTE, items, "https://bi.example.com").splitlines() == [
        "Lote concluído com 1 erro: 5 arquivos",
        "",
        "RELATORIO18: 3 arquivos (1 duplicado), 18.250 linhas efetivas, 1 removida",
        "META: 2 arquivos (1 ignorado), 0 linhas efetivas, 0 removidas",
        "",
        "Erros:",
        "• *metas*.xlsx: Faltam colunas.",
        "",
        f"https://bi.example.com/lotes/{LOTE}",
    ]


def test_without_a_public_url_it_names_the_lote():
    lines = compose(LOTE, [item()], "").splitlines()
    assert (lines[0], lines[-1]) == ("Lote concluído sem erros: 1 arquivo", f"Lote {LOTE}")


@settings(max_examples=40)
@given(
    name=st.text("aé *\r\u2028\u202e\0", max_size=8),
    repeats=st.integers(1, 100),
    reason=st.integers(0, 700),
    errors=st.integers(1, 60),
)
def test_any_lote_fits_with_each_error_on_one_line_or_counted(name, repeats, reason, errors):
    failed = item(f"{name}🚚\n" * repeats, status=Status.ERRO, erro_mensagem="m" * reason)
    text = compose(LOTE, [*(item(tipo=tipo) for tipo in Tipo), *[failed] * errors], "https://bi.example.com")
    assert len(text.encode("utf-16-le")) // 2 <= LIMIT
    *listed, _, link = text.partition("\nErros:\n")[2].splitlines()
    left_out = int(listed.pop().split()[3]) if listed[-1].startswith("…") else 0
    assert all(line.startswith("• ") for line in listed)
    assert (len(listed) + left_out, link) == (errors, f"https://bi.example.com/lotes/{LOTE}")


@pytest.fixture
def outbox():
    return FakeOutbox()


@pytest.fixture
def chat():
    return FakeNotifier()


@pytest.fixture
def send_all(outbox, chat):
    notify = Notify(outbox, chat, "")
    return lambda: list(iter(notify, False))


def test_a_failure_is_retried_after_a_growing_pause(outbox, chat, send_all):
    lote, seconds = outbox.owe(), 0
    for status in (500, 400, 502):
        chat.refuse(status)
    while send_all() is not None and not outbox.notified(lote):
        outbox.age(1)
        seconds += 1
    assert (seconds, len(chat.texts)) == (1 + 2 + 4, 1)


def test_retry_after_silences_every_message(outbox, chat, send_all):
    outbox.owe(), outbox.owe()
    chat.refuse(429, retry_after=600)
    send_all()
    outbox.age(500)
    send_all()
    assert chat.texts == []
    outbox.age(100)
    send_all()
    assert len(chat.texts) == 2


def test_an_outage_just_after_a_delivery_does_not_repeat_it(outbox, chat, send_all):
    lote, outbox.down = outbox.owe(), True
    with pytest.raises(Unavailable):
        send_all()
    outbox.down = False
    outbox.age(60)
    send_all()
    assert (len(chat.texts), outbox.notified(lote)) == (1, True)


def test_what_ended_while_telegram_was_off_is_never_sent(outbox, chat, send_all):
    outbox.owe()
    Notify(outbox, None, "")()
    send_all()
    assert chat.texts == []
