"""Delimited text and workbooks, as cells."""
