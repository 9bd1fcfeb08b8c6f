-- Hashes of the identities and records of purged items, by which intake knows to leave them out.
create table bars (
    hash blob primary key,
    item_id integer not null references items,
    kind text not null check (kind in ('key', 'record'))
) without rowid;

-- Files that held a purged item. Their bytes are kept only while they are being read.
create table tainted (digest text primary key) without rowid;

-- The configuration and the knowledge, in a backup. Empty in a workspace's own file.
create table carried_files (
    path text primary key,
    data blob not null
);
