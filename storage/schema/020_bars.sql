-- A bar can be for an item that is not here: one that came, and was purged, after a restored backup.
create table unbound_bars (
    hash blob primary key,
    item_id integer not null,
    kind text not null check (kind in ('key', 'record'))
) without rowid;
insert into unbound_bars select * from bars;
drop table bars;
alter table unbound_bars rename to bars;
