"""HTTP: the REST API, the web page and the team server."""
