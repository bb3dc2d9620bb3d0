"""A bare MCP client over stdio, for tests that need to see or break the protocol."""

import itertools
import json
import subprocess
import threading

from support import wait_until


class ToolError(Exception):
    def __init__(self, result):
        self.result = result
        self.fields = result.get("structuredContent", {})
        self.code = self.fields.get("error_code")
        super().__init__(result["content"][0]["text"])


def payload(result):
    """A tool's structured result, or the whole result if it has none. Raises its failure."""
    if result.get("isError"):
        raise ToolError(result)
    return result.get("structuredContent", result)


class StdioClient:
    def __init__(self, argv, initialize="2025-11-25", **popen):
        self.process = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen
        )
        self.messages = []
        self._ids = itertools.count(1)
        self._arrived = threading.Condition()
        threading.Thread(target=self._read, daemon=True).start()
        if initialize:
            hello = {"name": "test", "version": "1"}
            params = {"protocolVersion": initialize, "capabilities": {}, "clientInfo": hello}
            self.greeting = self.request("initialize", params)["result"]
            self.notify("notifications/initialized")

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                with self._arrived:
                    self.messages.append(json.loads(line))
                    self._arrived.notify_all()

    def send_bytes(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, params=None, **more):
        message = {"jsonrpc": "2.0", "method": method, "params": params or {}, **more}
        self.send_bytes(json.dumps(message).encode() + b"\n")

    def begin(self, method, params=None):
        """Sends a request and returns its id."""
        request_id = next(self._ids)
        self.notify(method, params, id=request_id)
        return request_id

    def answer(self, request_id):
        """The response to a request if it has come, else None."""
        for message in reversed(self.messages):
            if "id" in message and message["id"] == request_id and "method" not in message:
                return message
        return None

    def response(self, request_id, seconds=120):
        with self._arrived:
            found = self._arrived.wait_for(lambda: self.answer(request_id), seconds)
        assert found, f"no response to request {request_id}"
        return found

    def request(self, method, params=None):
        return self.response(self.begin(method, params))

    def begin_call(self, tool, /, **arguments):
        params = {"name": tool, "arguments": arguments, "_meta": {"progressToken": tool}}
        return self.begin("tools/call", params)

    def finish_call(self, request_id):
        response = self.response(request_id)
        assert "result" in response, response
        return payload(response["result"])

    def call(self, tool, /, **arguments):
        return self.finish_call(self.begin_call(tool, **arguments))

    def cancel(self, request_id):
        self.notify("notifications/cancelled", {"requestId": request_id})

    def tool_names(self):
        return [tool["name"] for tool in self.request("tools/list")["result"]["tools"]]

    def notifications(self, method):
        return [m.get("params") for m in self.messages if "method" in m and m["method"] == method]

    def await_notification(self, method):
        return wait_until(lambda: self.notifications(method), f"{method} arrives")[-1]

    def close(self):
        """Ends the session as a client does, and returns the server's exit status."""
        self.process.stdin.close()
        return self.process.wait(20)


def patiently(client, tool, **arguments):
    return follow(client, client.call(tool, **arguments))


def follow(client, result):
    """Follows the handle of a call that is taking long, as a model would."""
    while result.get("status") == "running" and "handle" in result:
        request = client.begin_call("wendy_wait", handle=result["handle"])
        result = payload(client.response(request)["result"])
    return result
