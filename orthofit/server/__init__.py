"""The web server around the page: routes, guards and static files."""
