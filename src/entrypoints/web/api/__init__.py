"""The JSON API: each module lists its `ROUTES`."""
