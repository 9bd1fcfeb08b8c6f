"""Tokens, stems, and the split of a text into prose, template, code and quote."""
