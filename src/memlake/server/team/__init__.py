"""The team server: the REST API, the page and MCP, behind tokens. It keeps no state of its own."""
