"""The MCP tools, and two servers for them. Only `server` needs the optional `mcp` package."""
