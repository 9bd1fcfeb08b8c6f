-- A person's changes of labels that the source has yet to agree with, as "+name" or "-name".
alter table items add column relabelled text not null default '[]';
alter table items add column waiting_since text;

-- The Unix user who wrote it here.
alter table messages add column sent_by text;

-- `key` stands for what is connected to, so a connection can be renamed, and one that is pointed
-- elsewhere starts afresh.
create table connections (
    key text primary key,
    cursor text not null,
    mapping text not null,
    accounts text not null,
    synced_at text,
    next_at text,
    outcome text,
    error text,
    failed_at text,
    limits text not null
);

-- Two searches or mailboxes can hold the same ticket.
create table links (
    item_id integer not null references items,
    connection text not null,
    key text not null,
    identity text not null,
    primary key (item_id, connection)
) without rowid;
create index links_key on links (connection, key);

create table outbox (
    id integer primary key,
    connection text not null,
    item_id integer not null references items,
    decision_id integer not null,
    actor text not null,
    field text not null,
    wanted text not null,
    among text not null,
    seen text not null,
    held text not null,
    about text not null,
    text text not null,
    token text not null,
    signature text not null,
    status text not null,
    created_at text not null,
    send_at text not null,
    begun_at text,
    account text,
    ended_at text,
    error text
);
create index outbox_item on outbox (item_id);
create index outbox_status on outbox (status, send_at);
