"""Requests to a `cloudmatch serve` child process, over its standard input and output."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from .results import Json
from .scans import Attachment


class CloudmatchError(RuntimeError):
    """The server refused a request, or is not running."""


class Connection:
    """Threads may share it. Their requests are answered one at a time."""

    def __init__(self, arguments: Sequence[str]) -> None:
        program = shutil.which(arguments[0])
        if program is None:
            raise CloudmatchError(f"{arguments[0]} is not on the PATH. Install the npm package, or give `command`")
        self._process = subprocess.Popen([program, *arguments[1:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)
        self._ids = itertools.count()
        self._lock = threading.Lock()

    def send_request(self, command: str, fields: Json) -> Json:
        """Fields that are None are left out. Attachments exist as private temporary files until the answer arrives."""
        with tempfile.TemporaryDirectory(prefix="cloudmatch-") as directory:
            request = {name: value for name, value in fields.items() if value is not None}
            for name, value in request.items():
                if isinstance(value, Attachment):
                    path = Path(directory, name + value.suffix)
                    path.write_bytes(value.contents)
                    request[name] = str(path)
            answer = self._exchange_lines({**request, "command": command})
        if "error" in answer:
            raise CloudmatchError(answer["error"].replace(directory + os.sep, ""))
        return answer

    def close(self) -> None:
        with self._lock:
            if self._output.closed:
                return
            with contextlib.suppress(BrokenPipeError):
                self._input.close()
            self._output.close()
            self._process.wait()

    def _exchange_lines(self, request: Json) -> Json:
        with self._lock:
            if self._output.closed:
                raise CloudmatchError("The client is closed")
            request_id = next(self._ids)
            line = json.dumps({**request, "id": request_id}, allow_nan=False, default=_convert_array)
            with contextlib.suppress(BrokenPipeError):
                self._input.write(f"{line}\n".encode())
                self._input.flush()
            for response in self._output:
                answer: Json = json.loads(response)
                # An interrupted call leaves its answer in the pipe. The id is null if the line could not be parsed.
                if answer.pop("id") in (request_id, None):
                    return answer
            raise CloudmatchError(f"The server ended with status {self._process.wait()}. See its standard error")


def _convert_array(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"A {type(value).__name__} cannot be sent as JSON")
    return value.tolist()
