"""Draws what people wrote: Markdown, Jira's markup, HTML and code, folded or whole."""
