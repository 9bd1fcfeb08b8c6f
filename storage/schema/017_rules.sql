-- The first eight characters of a pattern stand for its rule, in whatever service it fires.
create index firings_rule on firings (substr(pattern, 1, 8), at);
