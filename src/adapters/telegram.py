"""The Bot API's `sendMessage`. The token is part of the URL, so none of httpx's errors leaves this module."""

import httpx
import msgspec

from application.ports.notices import Undelivered


class _Parameters(msgspec.Struct):
    retry_after: float | None = None


class _Reply(msgspec.Struct):
    ok: bool
    description: str = ""
    parameters: _Parameters = msgspec.field(default_factory=_Parameters)


class Telegram:
    def __init__(self, api_url: str, token: str, chat_id: str, *, timeout: float = 10) -> None:
        self._url = f"{api_url.rstrip('/')}/bot{token}/sendMessage"
        self._token = token
        self._chat_id = chat_id
        self._timeout = httpx.Timeout(timeout, connect=timeout / 2)

    def send(self, text: str) -> None:
        # With no `parse_mode`, a file's name is never markup.
        message = {"chat_id": self._chat_id, "text": text, "link_preview_options": {"is_disabled": True}}
        try:
            response = httpx.post(self._url, json=message, timeout=self._timeout)
            reply = msgspec.json.decode(response.content, type=_Reply)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Undelivered(type(error).__name__) from None
        except msgspec.DecodeError:
            raise Undelivered(f"HTTP {response.status_code}") from None
        if not reply.ok:
            reason = f"HTTP {response.status_code} {reply.description}".replace(self._token, "…")
            raise Undelivered(reason, reply.parameters.retry_after)
