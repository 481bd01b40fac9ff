"""A push to an ntfy topic."""

import ssl

import aiohttp
import truststore

from sidelight.content.notices import Toast
from sidelight.errors import UserError
from sidelight.fleet.model import State


async def push(topic_url: str, toast: Toast, page_url: str | None) -> None:
    """Raises UserError, whose words leave the address out: a topic's name is its password."""
    # Only the body holds a name that an agent can choose.
    headers = {"Title": "Sidelight", "Priority": "4" if toast.state == State.NEEDS_YOU else "3"}
    headers |= {"Click": page_url} if page_url else {}
    certificates = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        async with (
            aiohttp.ClientSession(headers=headers, trust_env=False) as session,
            session.post(
                topic_url, data=toast.text, ssl=certificates, allow_redirects=False
            ) as reply,
        ):
            if reply.status >= 300:
                raise UserError(f"its server answered {reply.status}")
    except (aiohttp.ClientError, ValueError) as error:
        raise UserError("its server cannot be reached") from error
