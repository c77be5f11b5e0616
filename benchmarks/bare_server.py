"""The floor of `served_floors.py`: a bare ASGI app, under the server's own uvicorn settings.

It reads a JSON body, and answers with the reply that was PUT at that path. At a path that ends in
"remember" it first makes one synced insert. It prints its address as it starts.

    python benchmarks/bare_server.py DATABASE
"""

import json
import sqlite3
import sys

import uvicorn

from datasette_agentmem.plugin.server import listen, uvicorn_config

db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("pragma journal_mode = wal")
db.execute("pragma synchronous = full")
db.execute("create table notes (id integer primary key, text text)")
# A log that is still growing costs more to sync than one that is being reused, as it is in a
# server that has run for a while. So grow it first.
db.execute("create table padding as select zeroblob(4000000)")
db.execute("pragma wal_checkpoint(restart)")
replies = {}


async def app(scope, receive, send):
    if scope["type"] == "lifespan":
        for _ in ("startup", "shutdown"):
            await send({"type": (await receive())["type"] + ".complete"})
        return
    body, more = b"", True
    while more:
        event = await receive()
        body, more = body + event.get("body", b""), event.get("more_body")
    arguments = json.loads(body)
    if scope["method"] == "PUT":
        replies[scope["path"]] = arguments
    elif scope["path"].endswith("remember"):
        db.execute("insert into notes (text) values (:text)", arguments)
    reply = json.dumps(replies[scope["path"]]).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(reply))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": reply})


if __name__ == "__main__":
    with listen("127.0.0.1", 0) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn_config(app)).run([listener])
