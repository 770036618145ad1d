"""Every use case, once. The command line, the hooks, the MCP server and `bd.Tracker` all come through here.

A use case is a function of a `Context`, and writes in one transaction. Features load only when they are used.
"""
