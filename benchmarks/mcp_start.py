"""The CPU time until `bd mcp` has listed its tools, beside the SDK: `python -m benchmarks.mcp_start`."""

import json
import resource
import statistics
import subprocess
import sys

ROUNDS = 7
ON_THE_SDK = "from bd.hosts.mcp.server import build_server; build_server(None).run()"
SERVERS = {"bd mcp": ("-m", "bd", "mcp"), "the SDK": ("-c", ON_THE_SDK)}
GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
MESSAGES = (
    {"id": 1, "method": "initialize", "params": GREETING},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def cpu_seconds(arguments: tuple[str, ...]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with subprocess.Popen(
        [sys.executable, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdin and server.stdout
        for message in MESSAGES:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                result = json.loads(server.stdout.readline())["result"]
        assert result["tools"]
        server.kill()  # so that shutting down is not counted
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    rounds = [{name: cpu_seconds(arguments) for name, arguments in SERVERS.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(one[name] for one in rounds) for name in SERVERS}
    for name, seconds in medians.items():
        print(f"{name}: {seconds:.2f} s of CPU, {seconds / medians['the SDK']:.2f} times the SDK")


if __name__ == "__main__":
    main()
