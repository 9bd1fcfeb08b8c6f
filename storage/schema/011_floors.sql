drop table if exists _sqlite_migrations;

-- How far into the event log each hook, rule and exporter has read.
create table cursors (
    kind text not null,
    name text not null,
    event_id integer not null,
    primary key (kind, name)
) without rowid;
insert into cursors select 'hook', hook, event_id from hook_cursors;
insert into cursors select 'telemetry', '', value from facts
where name = 'telemetry has sent to event' and value != '';
drop table hook_cursors;
delete from facts where name = 'telemetry has sent to event';

-- Entries whose terms are to be worked out again. All Russian words are now stemmed in one way.
create table unindexed (key integer primary key);
insert into unindexed select id from words_content where c0 || c1 || c2 glob '*[а-я]*';
delete from spellings where term glob '*[а-я]*';
delete from term_counts where term glob '*[а-я]*';
delete from facts where name = 'census_size' and exists (select 1 from unindexed);

-- What needs more than SQL is left to core/upkeep/upgrade.py.
insert into facts select 'upgrading', 'yes' from facts where name = 'config';
