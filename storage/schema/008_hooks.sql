-- How far into the event log each hook has looked.
create table hook_cursors (
    hook text primary key,
    event_id integer not null
) without rowid;

-- Runs that are owed, under way or failed. One that succeeds leaves an event and no row.
create table deliveries (
    id integer primary key autoincrement,
    hook text not null,
    event_id integer not null references events,
    item_id integer not null references items,
    status text not null check (status in ('owed', 'running', 'failed')),
    error text not null,
    deadline real
);
create index deliveries_status on deliveries (status);
