"""Zips and workbooks, in and out."""
