-- Files under knowledge/, by their path inside it.
create table documents (
    path text primary key,
    signature text not null,
    error text
) without rowid;

-- Rows never change and ids are never reused: an edit removes passages and adds others.
create table passages (
    id integer primary key autoincrement,
    path text not null references documents,
    title text not null,
    text text not null
);
create index passages_path on passages (path, title, length(text));

create table observations (
    id integer primary key autoincrement,
    role text not null,
    category text not null,
    summary text not null,
    content text not null,
    tags text not null,
    confidence real not null,
    item_id integer references items,
    evidence_id integer,
    actor text not null,
    created_at text not null
);
create index observations_item on observations (item_id) where item_id is not null;

-- The one index. Its rowid is a key: an item's id, or a negative number for a passage or an
-- observation. Columns hold terms, already folded and stemmed, so the tokenizer only splits.
create virtual table words using fts5 (title, body, rest, tokenize = 'ascii');

-- Words as they were written, for completing prefixes and forgiving typos.
create table spellings (
    word text primary key,
    term text not null
) without rowid;

-- How many entries held each term at the last census. Terms seen only once are left out.
create table term_counts (
    term text primary key,
    entries integer not null
) without rowid;

-- A search scans one sign bit for each dimension, then ranks the closest by their int8 vectors.
create virtual table vector_signs using vec0 (kind text partition key, signs bit[256]);
create table vectors (
    key integer primary key,
    vector blob not null
);

-- A digest of each title's telling words, which finds a repeat of any age in one look-up.
create table title_digests (
    digest integer not null,
    item_id integer not null,
    primary key (digest, item_id)
) without rowid;

-- Marks that an operator dismissed, so that they do not come back.
create table distinct_pairs (
    item_id integer not null,
    other_id integer not null,
    primary key (item_id, other_id)
) without rowid;

-- Work that is still owed, kept here so that any process can resume it.
create table unembedded (key integer primary key);
create table unmarked (item_id integer primary key);
