"""The queries of the read API."""
