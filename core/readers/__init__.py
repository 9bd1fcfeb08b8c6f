"""Turns a file of any supported format into records.

A reader is a module with `read(file: Input) -> Iterator[Record]`, listed in `formats.FORMATS`.
"""
