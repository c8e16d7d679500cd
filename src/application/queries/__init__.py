"""Reads, which skip the domain: protocols that return structs."""
