"""Each probe is given a `World`, and reads one part of the surface from the product as it is now."""

from tests.released.probes import commands, error_codes, hooks, mcp_tools, outputs, python_api

PROBES = {
    "commands": commands.probe,
    "outputs": outputs.probe,
    "error_codes": error_codes.probe,
    "mcp_tools": mcp_tools.probe,
    "hooks": hooks.probe,
    "python_api": python_api.probe,
}
