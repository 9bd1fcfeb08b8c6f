create table entities (
    id integer primary key autoincrement,
    name text not null,
    type text not null,
    summary text not null default '',
    origin text not null check (origin in ('found', 'declared', 'added')),
    edited integer not null default 0,
    hidden integer not null default 0,
    mentions integer not null default 0,
    prominence real not null default 0
);
create index entities_prominence on entities (hidden, prominence desc);

-- Every name that leads to an entity. Mentions hold keys, not entity ids, so a merge or a split
-- only moves rows here.
create table entity_names (
    key text primary key,
    entity_id integer not null references entities,
    spelling text not null,
    votes integer not null default 0,
    -- Set on a name that a person gave, which is matched even where it reads as ordinary words.
    given text check (given in ('declared', 'added'))
) without rowid;
create index entity_names_entity on entity_names (entity_id);
create index entity_names_given on entity_names (given) where given is not null;

-- For each item, passage and observation, the keys of everything in it that might be a name.
-- Keeping the doubtful ones too lets a name that recurs later claim its earlier mentions. FTS5
-- appends where a B-tree of (key, entry) pairs would rewrite a page for nearly every pair.
create virtual table mentions using fts5 (
    subject, body, marked, certain,
    tokenize = "ascii tokenchars '_@+#'", detail = column, columnsize = 0
);
insert into mentions (mentions, rank) values ('secure-delete', 1);
create virtual table mention_counts using fts5vocab (mentions, col);

-- Work that is still owed, kept here so that any process can resume it. An entry that changes
-- while it is being read gets a new turn, which tells the reader to drop what it has.
create table unlinked (
    turn integer primary key autoincrement,
    entry integer not null unique
);
create table unsettled (key text primary key) without rowid;

-- Entries are numbered as storage/keys.py says.
create trigger link_item after insert on items begin
    replace into unlinked (entry) values (new.id);
end;
create trigger link_passage after insert on passages begin
    replace into unlinked (entry) values (new.id - (1 << 40));
end;
create trigger unlink_passage after delete on passages begin
    replace into unlinked (entry) values (old.id - (1 << 40));
end;
create trigger link_observation after insert on observations begin
    replace into unlinked (entry) values (new.id - (2 << 40));
end;
create trigger unlink_observation after delete on observations begin
    replace into unlinked (entry) values (old.id - (2 << 40));
end;
