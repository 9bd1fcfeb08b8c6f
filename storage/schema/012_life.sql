-- 0 is urgent and 3 is low.
alter table items add column priority integer not null default 2;
alter table items add column priority_by text;
alter table items add column upstream text;
alter table items add column source_by text;
alter table items add column dated integer not null default 0;
alter table items add column aside integer not null default 0;
alter table items add column news integer not null default 0;
alter table items add column history_until text;
alter table items add column rules_from integer not null default 0;

update items set
    priority = urgency / 2,
    dated = abs(unixepoch(received_at) - unixepoch(created_at)) > 5,
    source_by = case
        when (select options ->> 'source' from files where files.id = file_id) = source then 'operator'
        when exists (select 1 from texts, json_each(fields) where item_id = items.id and value = source)
            then 'record' end,
    -- The time to triage counts from the arrival, and stops at triage.
    due_at = iif(standing = 'inbox', strftime('%Y-%m-%dT%H:%M:%SZ', unixepoch(due_at) + iif(
        regression, 0, max(0, unixepoch(received_at) - unixepoch(created_at))), 'unixepoch'), null);

-- Closed items keep the risk that their receipts state.
update items set risk = 'unknown' where risk = 'low' and standing in ('inbox', 'active')
    and type_by is not 'person';

-- Both cover the default order and the built-in views, so neither touches the rows.
drop index items_open;
drop index items_order;
create index items_open on items (
    priority, urgency, due_at, repeats desc, id,
    standing, aside, snoozed_until, unsure, waiting_on, assignee, type, owner
) where standing in ('inbox', 'active');
create index items_order on items (priority, urgency, due_at, repeats desc, id, standing);
create index items_news on items (news) where news > 0;

-- Comments, replies and notices. `ticket_id` is the item that the source holds one under, which
-- differs from `item_id` after a split.
create table messages (
    id integer primary key,
    item_id integer not null references items,
    ticket_id integer not null,
    key text,
    author text,
    at text,
    body text not null,
    quoted text not null,
    earlier text not null,
    automatic integer not null,
    opens integer not null,
    attached text not null,
    received_at real not null
);
create index messages_item on messages (item_id);
create index messages_split on messages (ticket_id) where ticket_id != item_id;

-- The identity of the mail that brought it, with which it goes in a split.
alter table attachments add column key text;

-- How much of each item's news each user has seen.
create table reads (
    item_id integer not null references items,
    actor text not null,
    news integer not null,
    primary key (item_id, actor)
) without rowid;

-- A name only proposes an item, so several items can have the same one.
create table names (
    key text not null,
    item_id integer not null references items,
    digest text not null,
    updated_at text,
    primary key (key, item_id)
) without rowid;
insert into names select * from identities;
drop table identities;
alter table names rename to identities;
create index identities_item on identities (item_id);

-- Items whose comments and upstream state are still only fields, for core/upkeep/old_fields.py.
create table unmigrated (item_id integer primary key);
insert into unmigrated select id from items where kind in ('ticket', 'alert', 'mail') and gate is not 'purge';
insert or replace into facts select 'upgrading', 'yes' from facts where name = 'config';
