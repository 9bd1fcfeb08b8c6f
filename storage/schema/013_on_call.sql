-- What it has in common with the same problem elsewhere, and the group that it is in.
alter table items add column pattern text;
alter table items add column storm integer;
alter table items add column flapping_until text;
alter table items add column muted_until text;

create index items_storm on items (storm, standing) where storm is not null;
drop index items_open;
create index items_open on items (
    priority, urgency, due_at, repeats desc, id,
    standing, aside, snoozed_until, unsure, waiting_on, assignee, type, owner, muted_until, storm
) where standing in ('inbox', 'active');

-- A group has the number of the firing that made it one, so no number is used twice.
create table firings (
    id integer primary key autoincrement,
    item_id integer not null references items,
    pattern text,
    at text not null,
    ended_at text
);
create index firings_item on firings (item_id, at);
create index firings_pattern on firings (pattern, at);
insert into firings
select null, id, null, coalesce(
    (select max(updated_at) from identities where item_id = items.id), created_at
), iif(resolved, active_at, null) from items where kind = 'alert' and gate is not 'purge';

create table mutes (
    id integer primary key,
    query text not null,
    until text not null,
    -- The gravest priority, as sources give it, that it hides.
    up_to text not null,
    reason text,
    actor text not null,
    at text not null,
    ended_at text,
    -- Whose `undo` takes back its start or its end, and the next decision's id at that moment.
    undo_by text,
    undo_at integer not null
);

-- What each mute has hidden, and how often. One that is `released` it hides no more.
create table muted (
    mute_id integer not null references mutes,
    item_id integer not null references items,
    times integer not null,
    released integer not null,
    primary key (mute_id, item_id)
) without rowid;
create index muted_item on muted (item_id);
