"""Takes one lote through the HTTP API: uploads it, waits for it, and gathers its problems."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, cast

import click
import httpx
import msgspec
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from domain.processamento import ENDED, Status
from entrypoints.cli import report
from entrypoints.cli.report import Json
from entrypoints.local.parcel import packed

_decode = msgspec.json.Decoder(float_hook=Decimal).decode


def deliver(
    paths: Sequence[Path], url: str, token: str, *, direct: bool, dry_run: bool = False, as_json: bool = False
) -> bool:
    """Prints the result, and returns whether all went well. A `direct` address skips any proxy."""
    headers = {b"Authorization": f"Bearer {token.strip()}".encode()}
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    try:
        with (
            Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress,
            httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=not direct) as client,
            packed(paths) as (name, content),
        ):
            delivery = _Delivery(client, progress)
            result = delivery.rehearse(name, content) if dry_run else delivery.process(name, content)
    except httpx.HTTPStatusError as error:
        (report.as_json if as_json else report.refusal)(_problem(error.response))
        return False
    except (httpx.HTTPError, httpx.InvalidURL, msgspec.DecodeError) as error:
        raise click.ClickException(f"Sem resposta válida de {url}. Confira o endereço. ({error!r})") from None
    except OSError as error:
        raise click.FileError(str(error.filename), error.strerror) from None
    (report.as_json if as_json else report.result)(result)
    return all(item["status"] != Status.ERRO for item in result["itens"])


def _passing(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error
    return isinstance(error, httpx.TransportError)


class _Delivery:
    def __init__(self, client: httpx.Client, progress: Progress) -> None:
        self._client = client
        self._progress = progress

    def rehearse(self, name: str, content: IO[bytes]) -> Json:
        # The answer comes only once every workbook is read, each under the service's own time limit.
        return self._upload("/api/xls/conferir", name, content, "Conferindo", httpx.Timeout(60, read=None))

    def process(self, name: str, content: IO[bytes]) -> Json:
        receipt = self._upload("/api/xls/processar", name, content, "Enviando", self._client.timeout)
        try:
            lote = self._await(receipt)
            itens = [self._complete(*pair) for pair in zip(lote["itens"], receipt["itens"], strict=True)]
        except httpx.HTTPError, KeyboardInterrupt:
            click.echo(f"O lote {receipt['lote']} foi aceito e segue no serviço: não é preciso reenviá-lo.", err=True)
            raise
        return lote | {"itens": itens, "descartados": receipt["descartados"]}

    def _upload(self, route: str, name: str, content: IO[bytes], doing: str, timeout: httpx.Timeout) -> Json:
        size = content.seek(0, 2)
        content.seek(0)
        counted = self._progress.wrap_file(cast(Any, content), size or 1, description=doing)
        return _body(self._client.post(route, files={"arquivo": (name, counted)}, timeout=timeout))

    def _await(self, receipt: Json) -> Json:
        task = self._progress.add_task("Processando", total=len(receipt["itens"]))
        while not (lote := self._get(f"/api/comercial/lotes/{receipt['lote']}?aguardar=1"))["concluido"]:
            self._progress.update(task, completed=sum(item["status"] in ENDED for item in lote["itens"]))
        return lote

    def _complete(self, detail: Json, received: Json) -> Json:
        found = {"total": 0, "itens": []}
        if detail["status"] == Status.ERRO or detail["avisos"]:
            found = self._get(f"/api/comercial/processamentos/{detail['id']}/problemas")
        return received | detail | {"problemas": found["itens"], "totalProblemas": found["total"]}

    @retry(retry=retry_if_exception(_passing), wait=wait_fixed(1), stop=stop_after_delay(120), reraise=True)
    def _get(self, route: str) -> Json:
        """Outlasts a restart of the service."""
        return _body(self._client.get(route))


def _body(response: httpx.Response) -> Json:
    return cast(Json, _decode(response.raise_for_status().content))


def _problem(response: httpx.Response) -> Json:
    if response.headers.get("content-type", "").startswith("application/problem+json"):
        return cast(Json, _decode(response.content))
    return {"status": response.status_code, "detail": f"{response.url} respondeu {response.status_code}."}
