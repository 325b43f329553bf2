"""Lists or stops this user's warm processes."""

import contextlib
import json
import os

from wafer_harness import client


def main(action: str, folder: str) -> int:
    """Sends "status" or "stop" to each process with a socket in `folder`, and prints what they answer."""
    processes = []
    if os.path.isdir(folder):
        short = client.open_private_folder(folder)
        for name in sorted(os.listdir(short)):
            # A killed process leaves its socket, and another machine's may show through a shared home.
            with contextlib.suppress(OSError, ValueError):
                processes.append(_ask(f"{short}/{name}", action))
    print(json.dumps({"event": "result", "result": {"processes": processes}}), flush=True)
    return 0


def _ask(path: str, action: str) -> object:
    connection = client.connect(path)
    client.send(connection, {"action": action})
    # A process that is stopping ends the stream by exiting.
    return json.loads(b"".join(iter(lambda: connection.recv(4096), b"")))
