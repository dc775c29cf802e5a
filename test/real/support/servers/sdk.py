"""A Python SDK server. It rejects every call that no handshake came before."""
import os

import anyio
from mcp.server.fastmcp import Context, FastMCP

server = FastMCP("python")


@server.tool()
def whoami(context: Context) -> str:
    """Says who is talking"""
    return f"pid {os.getpid()} serves {context.session.client_params.clientInfo.name}"


@server.tool()
async def stall() -> str:
    """Never answers"""
    with open("stalled", "a") as file:
        print(os.getpid(), file=file)
    await anyio.sleep_forever()


server.run()
