-- The credentials that an item's text has markers for. A purge of any item blanks the value on all.
create table secrets (
    item_id integer not null references items,
    marker text not null,
    value text,
    unique (item_id, marker, value)
);

-- Original bytes are cut where their content says, so that two exports share what has not changed.
create table chunks (
    id integer primary key,
    hash blob not null unique,
    data blob not null  -- compressed with Zstandard
);

-- core/upkeep/upgrade.py moves these.
alter table originals rename to unpacked_originals;

-- A file in parts, so that a large one is stored in short transactions. Each is a list of chunks.
create table originals (
    digest text not null,
    part integer not null,
    chunks text not null,
    primary key (digest, part)
) without rowid;

-- Search now folds these letters, so what has any is indexed again.
insert or ignore into unindexed select rowid from words
where title || body || rest glob '*[łıđøæœħ' || char(0x591) || '-' || char(0x6ff) || ']*';
delete from spellings where word glob '*[łıđøæœħ' || char(0x591) || '-' || char(0x6ff) || ']*';

insert or replace into facts select 'upgrading', 'yes' from facts where name = 'config';
