"""A live kernel, to which a notebook's cells are sent as a front end sends them."""

import contextlib
import os
import sys
from dataclasses import dataclass, field

from jupyter_client.manager import KernelManager

WAIT = 300  # seconds, after which a kernel counts as hung


@dataclass
class Reply:
    """What one cell gave."""

    status: str = ""
    text: str = ""
    error: str = ""
    traceback: list = field(default_factory=list)


class OwnPython(KernelManager):
    def format_kernel_cmd(self, extra_arguments=None):
        cheap = ["--HistoryManager.enabled=False", "--InteractiveShell.xmode=Minimal"]
        return [sys.executable, "-m", "ipykernel_launcher", "-f", self.connection_file, *cheap]


@contextlib.contextmanager
def started_client(folder):
    manager = OwnPython()
    environment = {k: v for k, v in os.environ.items() if k != "JPY_SESSION_NAME"}
    manager.start_kernel(cwd=folder, env=environment | {"IPYTHONDIR": str(folder)})
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(WAIT)
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def send(client, requests, *, stop_on_error=False, silent=False):
    """Send pairs of source and metadata all at once. Returns a reply for each."""
    replies = {}
    for source, metadata in requests:
        content = {"code": source, "silent": silent, "stop_on_error": stop_on_error}
        message = client.session.msg("execute_request", content, metadata=metadata)
        client.shell_channel.send(message)
        replies[message["header"]["msg_id"]] = Reply()
    busy = set(replies)
    while busy:
        message = client.get_iopub_msg(timeout=WAIT)
        parent = message["parent_header"].get("msg_id")
        reply = replies.get(parent, Reply())
        content = message["content"]
        if content.get("execution_state") == "idle":
            busy.discard(parent)
        elif message["msg_type"] == "error":
            reply.error = content["evalue"]
            reply.traceback = content["traceback"]
        else:
            reply.text += content.get("text", "") + content.get("data", {}).get("text/plain", "")
    while not all(reply.status for reply in replies.values()):
        message = client.get_shell_msg(timeout=WAIT)
        reply = replies.get(message["parent_header"]["msg_id"], Reply())
        reply.status = message["content"]["status"]
    return list(replies.values())
