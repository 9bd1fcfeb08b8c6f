"""The query language of filters, views, rules and bulk commands."""
