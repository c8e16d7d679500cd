"""A site's mappings: read, save, delete, restore, export and import."""

from asyncio import to_thread
from typing import Annotated, Any

import msgspec
from dishka.integrations.litestar import FromDishka
from litestar import Request, delete, get, post, put
from litestar.params import FromPath, JSONBody
from msgspec import Meta, Struct

from application.mappings import EditMappings
from application.queries.administration import Administration, Revisao
from domain.layouts import PROFILES
from domain.mapping import Columns, Mapping, mappable
from domain.mapping_file import MappingFile
from domain.tipo import TipoArquivo
from entrypoints.web.api.admin.justified import Justificado
from entrypoints.web.errors import problems

Number = Annotated[int, Meta(ge=0, lt=2**31 - 1)]
Tipo = FromPath[TipoArquivo]


class Mapeamento(Struct):
    tipo: TipoArquivo
    revisao: int
    colunas: Columns
    padrao: Annotated[Columns, Meta(description="As colunas que se pode mapear, com os cabeçalhos de fábrica.")]

    @classmethod
    def of(cls, mapping: Mapping) -> Mapeamento:
        built_in = {column: list(field.headers) for column, field in mappable(PROFILES[mapping.tipo]).items()}
        return cls(mapping.tipo, mapping.revisao, mapping.colunas, built_in)


class Mapeamentos(Struct):
    itens: list[Mapeamento]


class Revisoes(Struct):
    itens: list[Revisao]


class Edicao(Justificado):
    revisao: Number
    colunas: Columns


class Exclusao(Justificado):
    revisao: Number | None = None


class Restauracao(Justificado):
    de: Annotated[Number, Meta(description="A revisão que volta a valer.")]
    revisao: Number | None = None


class Importacao(Justificado):
    arquivo: Annotated[dict[str, Any] | str, Meta(description="O arquivo exportado, como objeto ou como texto.")]


@get("/mapeamentos", summary="O mapeamento em vigor de cada tipo")
async def list_mappings(edit: FromDishka[EditMappings]) -> Mapeamentos:
    return Mapeamentos([Mapeamento.of(mapping) for mapping in await to_thread(edit.all)])


@get("/mapeamentos/{tipo:str}", summary="O mapeamento em vigor: revisão 0 se nunca houve um")
async def read_mapping(tipo: Tipo, edit: FromDishka[EditMappings]) -> Mapeamento:
    return Mapeamento.of(await to_thread(edit.current, tipo))


@put("/mapeamentos/{tipo:str}", responses=problems(409), summary="Salva uma nova revisão sobre a que foi lida")
async def save_mapping(
    request: Request[Any, Any, Any], tipo: Tipo, data: JSONBody[Edicao], edit: FromDishka[EditMappings]
) -> Mapeamento:
    return Mapeamento.of(await to_thread(edit.save, tipo, data.revisao, data.colunas, data.by(request)))


@delete(
    "/mapeamentos/{tipo:str}",
    status_code=200,
    responses=problems(409),
    summary="Volta aos cabeçalhos de fábrica; as revisões ficam guardadas",
)
async def delete_mapping(
    request: Request[Any, Any, Any], tipo: Tipo, data: JSONBody[Exclusao], edit: FromDishka[EditMappings]
) -> Mapeamento:
    return Mapeamento.of(await to_thread(edit.delete, tipo, data.revisao, data.by(request)))


@get("/mapeamentos/{tipo:str}/revisoes", summary="Todas as revisões, da mais recente à mais antiga")
async def list_revisions(tipo: Tipo, administration: FromDishka[Administration]) -> Revisoes:
    return Revisoes(await to_thread(administration.revisions, tipo))


@post(
    "/mapeamentos/{tipo:str}/restaurar",
    status_code=200,
    responses=problems(409),
    summary="Copia uma revisão antiga para uma nova",
)
async def restore_mapping(
    request: Request[Any, Any, Any], tipo: Tipo, data: JSONBody[Restauracao], edit: FromDishka[EditMappings]
) -> Mapeamento:
    return Mapeamento.of(await to_thread(edit.restore, tipo, data.de, data.revisao, data.by(request)))


@get(
    "/mapeamentos/exportar",
    response_headers={"Content-Disposition": 'attachment; filename="mapeamentos.json"'},
    summary="Todos os mapeamentos, em um arquivo",
)
async def export_mappings(edit: FromDishka[EditMappings]) -> MappingFile:
    return await to_thread(edit.export)


@post(
    "/mapeamentos/importar",
    status_code=200,
    responses=problems(409),
    summary="Substitui todos os mapeamentos pelos do arquivo, e devolve os que mudaram",
)
async def import_mappings(
    request: Request[Any, Any, Any], data: JSONBody[Importacao], edit: FromDishka[EditMappings]
) -> Mapeamentos:
    file = data.arquivo.encode() if isinstance(data.arquivo, str) else msgspec.json.encode(data.arquivo)
    changed = await to_thread(edit.replace_all, file, data.by(request))
    return Mapeamentos([Mapeamento.of(mapping) for mapping in changed])


HANDLERS = [
    list_mappings,
    read_mapping,
    save_mapping,
    delete_mapping,
    list_revisions,
    restore_mapping,
    export_mappings,
    import_mappings,
]
