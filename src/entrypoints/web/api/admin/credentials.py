"""API keys and share links."""

import datetime as dt
from asyncio import to_thread
from typing import Annotated, Any
from uuid import UUID

from dishka.integrations.litestar import FromDishka
from litestar import Request, delete, get, post
from litestar.params import FromQuery, JSONBody
from msgspec import Meta, Struct

from application.keys import IssuedKey, KeyRing
from application.links import ShareLotes
from application.queries.administration import Administration, Chave, LinkCompartilhado
from domain.access import MAX_SHARE_DAYS, SHARE_DAYS, Escopo
from entrypoints.settings import Settings
from entrypoints.web import security
from entrypoints.web.api.admin.justified import Justificado
from entrypoints.web.errors import problems
from entrypoints.web.parameters import Id


class Chaves(Struct):
    itens: list[Chave]


class NovaChave(Justificado):
    nome: str
    escopos: list[Escopo]


@get("/chaves", summary="As chaves, sem os segredos")
async def list_keys(administration: FromDishka[Administration]) -> Chaves:
    return Chaves(await to_thread(administration.keys))


@post("/chaves", summary="Cria uma chave, que só aparece nesta resposta")
async def create_key(
    request: Request[Any, Any, Any], data: JSONBody[NovaChave], ring: FromDishka[KeyRing]
) -> IssuedKey:
    return await to_thread(ring.create, data.nome, data.escopos, data.by(request))


@delete("/chaves/{id:int}", summary="Revoga uma chave e encerra as sessões abertas com ela")
async def revoke_key(
    request: Request[Any, Any, Any], id: Id, data: JSONBody[Justificado], ring: FromDishka[KeyRing]
) -> None:
    await to_thread(ring.revoke, id, data.by(request))


class Links(Struct):
    itens: list[LinkCompartilhado]


class NovoLink(Justificado):
    lote: UUID
    dias: Annotated[int, Meta(description=f"De 1 a {MAX_SHARE_DAYS}.")] = SHARE_DAYS


class LinkCriado(Struct, rename="camel"):
    id: int
    lote: UUID
    token: str
    url: str
    expira_em: dt.datetime


@get("/links", summary="Os links de compartilhamento, sem os tokens")
async def list_links(administration: FromDishka[Administration], lote: FromQuery[UUID | None] = None) -> Links:
    return Links(await to_thread(administration.links, lote))


@post("/links", responses=problems(404), summary="Cria um link que mostra um lote sem pedir entrada")
async def create_link(
    request: Request[Any, Any, Any],
    data: JSONBody[NovoLink],
    shares: FromDishka[ShareLotes],
    settings: FromDishka[Settings],
) -> LinkCriado:
    link = await to_thread(shares.share, data.lote, data.dias, data.by(request))
    return LinkCriado(link.id, link.lote, link.token, security.share_url(request, settings, link), link.expira_em)


@delete("/links/{id:int}", summary="Revoga um link")
async def revoke_link(
    request: Request[Any, Any, Any], id: Id, data: JSONBody[Justificado], shares: FromDishka[ShareLotes]
) -> None:
    await to_thread(shares.revoke, id, data.by(request))


HANDLERS = [list_keys, create_key, revoke_key, list_links, create_link, revoke_link]
