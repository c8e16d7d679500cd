import datetime as dt
import io
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from application.archive import Archive
from application.receive import ReceiveLote
from application.sort import SortUpload
from domain.errors import Codigo, Refusal, Unavailable
from domain.processamento import Status
from domain.storage import StorageMode
from tests.fakes.archive import FakeClock, FakeObjects, FakeVault
from tests.fakes.lotes import FakeLotes
from tests.fakes.mappings import FakeMappings
from tests.fakes.workbooks import workbook


class Site:
    """It is its own `Waker` and `Workbooks`: any bytes are an empty workbook, so only the name gives a tipo."""

    def __init__(self):
        self.lotes, self.objects, self.wakes = FakeLotes(), FakeObjects(), []
        archive = Archive(StorageMode.GARAGE, FakeVault(), self.objects, FakeClock())
        self._receive = ReceiveLote(SortUpload(self, FakeMappings(), self.lotes), self.lotes, archive, self)

    def send(self, **files):
        receipt = self._receive("lote.zip", files, "ana")
        return [(item.id, item.nome_arquivo, item.tipo_arquivo, item.duplicado) for item in receipt.itens]

    def fail(self):
        self.lotes.rows = {key: replace(row, status=Status.ERRO) for key, row in self.lotes.rows.items()}

    def wake(self):
        self.wakes.append(len(self.lotes.accepted))

    def unpack(self, name, files):
        modified = dt.datetime(2025, 9, 1, tzinfo=dt.UTC)
        return nullcontext(
            SimpleNamespace(path=path, modified=modified, content=lambda data=data: io.BytesIO(data))
            for path, data in files.items()
        )

    def open(self, content):
        return nullcontext(workbook(Planilha=[]))


@pytest.fixture
def site():
    return Site()


def test_workers_are_woken_once_the_lote_is_durable(site):
    assert site.send(meta=b"a", cota=b"b") == [(1, "cota", "COTA_PETROBRAS", False), (2, "meta", "META", False)]
    assert (sorted(site.objects.stored.values()), site.wakes) == ([b"a", b"b"], [1])


@pytest.mark.parametrize("name", ["meta", "cota", "download"])
def test_known_bytes_are_a_duplicate_under_any_name_and_need_no_storage(site, name):
    site.send(meta=b"a")
    site.objects.down = True
    assert site.send(**{name: b"a"}) == [(1, name, "META", True)]


def test_of_two_copies_in_a_lote_the_one_that_was_detected_is_run(site):
    assert site.send(copia=b"a", meta=b"a") == [(1, "meta", "META", False), (1, "copia", "META", True)]


def test_a_workbook_in_erro_runs_again_if_its_name_gives_a_tipo(site):
    site.send(meta=b"a")
    site.fail()
    with pytest.raises(Refusal) as refusal:
        site.send(download=b"a")
    assert refusal.value.codigo is Codigo.TIPO_DESCONHECIDO
    assert site.send(cota=b"a") == [(1, "cota", "COTA_PETROBRAS", False)]


def test_a_refusal_names_every_file_at_fault_and_keeps_nothing(site):
    with pytest.raises(Refusal) as refusal:
        site.send(x=b"a", meta=b"b", y=b"a")
    assert [fault.nome_arquivo for fault in refusal.value.arquivos] == ["x", "y"]
    assert (site.lotes.accepted, site.objects.stored, site.wakes) == ([], {}, [])


def test_a_lote_that_cannot_be_stored_is_not_recorded(site):
    site.objects.down = True
    with pytest.raises(Unavailable):
        site.send(meta=b"a")
    assert (site.lotes.rows, site.wakes) == ({}, [])
