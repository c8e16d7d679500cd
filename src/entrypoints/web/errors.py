"""Every error of the API as RFC 9457 problem details."""

import logging
import re
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException
from litestar.openapi import ResponseSpec
from msgspec import Struct

from domain.errors import Codigo, FileFault, Refusal, Unavailable

log = logging.getLogger(__name__)

PROBLEM_JSON = "application/problem+json"
INTERNAL = "falha_interna"

TITLES = {
    400: "Requisição inválida",
    401: "Não autenticado",
    403: "Sem permissão",
    404: "Não encontrado",
    405: "Método não permitido",
    409: "Conflito",
    413: "Limite excedido",
    500: "Falha interna",
    503: "Serviço indisponível",
}

_STATUS = {
    Codigo.NAO_AUTENTICADO: 401,
    Codigo.SEM_PERMISSAO: 403,
    Codigo.NAO_ENCONTRADO: 404,
    Codigo.CONFLITO: 409,
    Codigo.LIMITE_EXCEDIDO: 413,
    Codigo.ARMAZENAMENTO_INDISPONIVEL: 503,
}
_CODIGO = {status: codigo for codigo, status in _STATUS.items()}

# The framework's own messages are English, and may quote the request.
_ADVICE = {
    400: "A requisição não pôde ser lida. Confira o formato em /docs.",
    401: "Envie uma chave válida em Authorization: Bearer.",
    403: "Esta credencial não permite a operação. Peça acesso a um administrador.",
    404: "Este endereço não existe. Confira as rotas em /docs.",
    405: "Este endereço não aceita este método. Confira as rotas em /docs.",
    413: "A requisição é grande demais. Divida-a em partes menores.",
    500: "Ocorreu uma falha interna, que foi registrada. Tente de novo; se persistir, avise o suporte.",
    503: "O armazenamento está indisponível. Tente de novo em alguns segundos.",
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


class ProblemDetails(Struct, kw_only=True, omit_defaults=True):
    type: str
    title: str
    status: int
    codigo: str
    detail: str
    arquivos: list[FileFault] = []


def problems(*statuses: int) -> dict[int, ResponseSpec]:
    """For a route's `responses`: the errors that it has besides those that `openapi.Documented` gives to all."""
    return {
        status: ResponseSpec(ProblemDetails, False, description=TITLES[status], media_type=PROBLEM_JSON)
        for status in statuses
    }


def describe(error: Exception) -> ProblemDetails:
    """What to tell the caller. An error that nobody expected is logged here."""
    match error:
        case Refusal():
            return _problem(_STATUS.get(error.codigo, 400), error.codigo, error.detail, list(error.arquivos))
        case Unavailable():
            log.warning("%s is unavailable: %r", error, error.__cause__)
            return _problem(503, Codigo.ARMAZENAMENTO_INDISPONIVEL, _ADVICE[503])
        case ValidationException(extra=list(faults)) if any(fault.get("source") == "path" for fault in faults):
            return _problem(404, Codigo.NAO_ENCONTRADO, _ADVICE[404])
        case ValidationException(extra=list(faults)) if faults:
            return _problem(400, Codigo.REQUISICAO_INVALIDA, f"{' '.join(map(_name, faults))} Confira em /docs.")
        case HTTPException() if error.status_code < 500:
            status = error.status_code if error.status_code in _ADVICE else 400
            return _problem(status, _CODIGO.get(status, Codigo.REQUISICAO_INVALIDA), _ADVICE[status])
    log.error("request failed", exc_info=error)
    return _problem(500, INTERNAL, _ADVICE[500])


def _name(fault: dict[str, str]) -> str:
    if missing := re.search(r"missing required field `(\w+)`", fault["message"]):
        return f"Falta o campo {missing[1]}."
    key = fault.get("key", "data")  # Litestar's name for the body as a whole.
    return "O corpo não tem o formato esperado." if key == "data" else f"O valor de {key} é inválido."


def _problem(status: int, codigo: str, detail: str, arquivos: list[FileFault] | None = None) -> ProblemDetails:
    return ProblemDetails(
        type="about:blank", title=TITLES[status], status=status, codigo=codigo, detail=detail, arquivos=arquivos or []
    )


def reply(_: Request[Any, Any, Any], error: Exception) -> Response[ProblemDetails]:
    problem = describe(error)
    headers = _HEADERS.get(problem.status, {}) | (getattr(error, "headers", None) or {})
    return Response(problem, status_code=problem.status, media_type=PROBLEM_JSON, headers=headers)
