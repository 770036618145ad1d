"""The board in a browser. Each module makes the JSON for one part of it, which the scripts in `assets` draw."""
