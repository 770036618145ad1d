"""The front end for a browser: `bd board --serve`."""
