"""Runs inside the released code, one command for each line of JSON, so that hundreds of commands share one start-up."""

import contextlib
import io
import json
import os
import sys

from bd.cli.main import main

requests, sys.stdin = sys.stdin, io.TextIOWrapper(io.BytesIO())
for line in requests:
    request = json.loads(line)
    os.environ.clear()
    os.environ.update(request["env"])
    out, err = io.StringIO(), io.StringIO()
    with contextlib.chdir(request["cwd"]), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main(request["words"], os.environ)
    sources = [module.__file__ for name, module in sys.modules.items() if name.partition(".")[0] == "bd"]
    print(json.dumps({"code": code, "out": out.getvalue(), "err": err.getvalue(), "sources": sources}), flush=True)
