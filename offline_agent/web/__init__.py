"""The web app. `server.py` is the way in, `static/` is the page, and `calls/` is what the page may ask."""
