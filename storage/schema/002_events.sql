-- Each hash covers the one before it and the digest of the data, not the data itself, so the
-- chain still verifies after a purge has erased an item's data.
create table events (
    id integer primary key,
    at text not null,
    actor text not null,
    kind text not null,
    item_id integer,
    data text,
    digest blob not null,
    hash blob not null
);
create index events_item on events (item_id) where item_id is not null;

create trigger events_are_never_deleted before delete on events
begin select raise(abort, 'the event log is append-only'); end;

create trigger events_are_never_rewritten before update on events
when new.data is not null
    or (new.id, new.at, new.actor, new.kind, new.item_id, new.digest, new.hash)
    is not (old.id, old.at, old.actor, old.kind, old.item_id, old.digest, old.hash)
begin select raise(abort, 'the event log is append-only'); end;

-- What was done to an item, with the fields as they were, so that it can be undone.
create table decisions (
    id integer primary key,
    batch integer not null,
    item_id integer not null references items,
    kind text not null,
    actor text not null,
    via text not null,
    at text not null,
    reason text,
    before text not null,
    after text not null,
    teaches integer not null,
    original text not null,
    corrected text not null,
    original_owner text not null,
    corrected_owner text not null,
    confidence real not null,
    -- 'kept' stands, but can no longer be undone because the item has moved on since.
    fate text not null check (fate in ('made', 'undone', 'kept'))
);
create index decisions_item on decisions (item_id);
create index decisions_undoable on decisions (actor, batch) where fate = 'made' and via = 'person';
