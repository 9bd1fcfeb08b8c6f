-- The terms of each entry of the index, which FTS5 kept at twice the size. They are three packed
-- lines, and the view is how FTS5 reads them.
create table entries (
    key integer primary key,
    terms blob not null
);
insert into entries select id, packed(c0, c1, c2) from words_content;

create view entry_terms (key, title, body, rest) as
select key, packed_line(terms, 0), packed_line(terms, 1), packed_line(terms, 2) from entries;

drop table words;
create virtual table words using fts5 (
    title, body, rest, tokenize = 'ascii', content = entry_terms, content_rowid = key
);
insert into words (words) values ('rebuild');
