"""A model on loopback that keeps what it is sent. It speaks OpenAI's chat and Anthropic's API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 50


class MockModel(ThreadingHTTPServer):
    """`answer` gets each request, and gives a text, or a tool's name and arguments to call it."""

    daemon_threads = True

    def __init__(self, answer=lambda request: "Noted."):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests = answer, []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        if not (speak := _PROTOCOLS.get(path.rpartition("/")[2])):
            return self.send_error(404)
        self.server.requests.append(request)
        number = f"{self.server.server_port}_{len(self.server.requests)}"
        whole, events = speak(request, self.server.answer(request), number)
        body = "".join(events) if request.get("stream") else json.dumps(whole)
        self.send_response(200)
        kind = "text/event-stream" if request.get("stream") else "application/json"
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body.encode())

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *arguments):
        pass


def _openai(request, answer, number):
    message, finish = {"role": "assistant", "content": answer}, "stop"
    if not isinstance(answer, str):
        function = {"name": answer[0], "arguments": json.dumps(answer[1])}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        message, finish = message | {"content": None, "tool_calls": [call]}, "tool_calls"
    head = {"id": f"chatcmpl-{number}", "created": 1, "model": request["model"]}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = sum(usage.values())
    choice = {"index": 0, "finish_reason": finish}
    chunks = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [choice | {"delta": {}}]},
        {"choices": [], "usage": usage},
    ]
    data = [json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    whole = {"object": "chat.completion", "choices": [choice | {"message": message}]}
    return head | whole | {"usage": usage}, [f"data: {one}\n\n" for one in [*data, "[DONE]"]]


def _anthropic(request, answer, number):
    if isinstance(answer, str):
        block, stop = {"type": "text", "text": answer}, "end_turn"
        start, delta = block | {"text": ""}, {"type": "text_delta", "text": answer}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": answer[0], "input": answer[1]}
        start, stop = block | {"input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer[1])}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    head = {"id": f"msg_{number}", "type": "message", "role": "assistant", "usage": usage}
    head["model"] = request["model"]
    events = {
        "message_start": {"message": head | {"content": [], "stop_reason": None}},
        "content_block_start": {"index": 0, "content_block": start},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": stop}, "usage": usage},
        "message_stop": {},
    }
    return head | {"content": [block], "stop_reason": stop}, [
        f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n"
        for name, data in events.items()
    ]


_PROTOCOLS = {"completions": _openai, "messages": _anthropic}
