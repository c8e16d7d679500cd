"""Turns a template into a reply."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from litestar import MediaType, Request, Response

from domain.access import Escopo
from domain.layouts import PROFILES
from domain.processamento import ENDED
from entrypoints.web import security
from entrypoints.web.screens import formats, labels

# Not `type` statements, which Litestar does not see through in a handler's signature.
Visit = Request[Any, Any, Any]
Html = Response[str]

_HERE = Path(__file__).parent
_templates = Environment(
    loader=FileSystemLoader([_HERE / "templates", _HERE / "vendor"]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {function.__name__: function for function in (*formats.FILTERS, *labels.FILTERS)}
_templates.globals |= {"PROFILES": PROFILES, "ENDED": ENDED}


def render(request: Visit, template: str, /, **context: object) -> Html:
    caller = security.caller(request)

    def here(**changes: object) -> str:
        """This page's address, with some parameters changed. `None` drops one."""
        query = {name: value for name, value in {**request.query_params, **changes}.items() if value not in (None, "")}
        return request.url.path + (f"?{urlencode(query)}" if query else "")

    text = _templates.get_template(template).render(
        autor=caller.autor,
        may={escopo.value: caller.may(escopo) for escopo in Escopo},
        csrf=security.csrf_token(request),
        here=here,
        **context,
    )
    return Response(text, media_type=MediaType.HTML)
