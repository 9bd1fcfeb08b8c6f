-- Types that came with a tracker's history rather than from the profile.
create table taught_types (
    name text primary key,
    owner text
);

-- Cue changes that an operator applied. They are laid over the profile in order.
create table cue_changes (
    id integer primary key,
    type text not null,
    phrase text not null,
    list text not null,
    unique (type, phrase)
);

-- The fitted model, in parts so that each write is short. It can always be made again.
create table model_parts (
    key text not null,
    part integer not null,
    parts integer not null,
    data blob not null,
    primary key (key, part)
);

-- Counts changes to the lessons, so that one read tells a process whether its model is current.
create table lesson_edition (edition integer not null);
insert into lesson_edition values (0);

create index items_lessons on items (type_by, triaged_at, id, type, owner, owner_by)
where type_by in ('person', 'history');

create trigger lesson_added after insert on items when new.type_by in ('person', 'history')
begin update lesson_edition set edition = edition + 1; end;

create trigger lesson_removed after delete on items when old.type_by in ('person', 'history')
begin update lesson_edition set edition = edition + 1; end;

create trigger lesson_changed after update of type, owner, type_by, owner_by on items
when (old.type_by in ('person', 'history') or new.type_by in ('person', 'history'))
    and (old.type, old.owner, old.type_by, old.owner_by)
    is not (new.type, new.owner, new.type_by, new.owner_by)
begin update lesson_edition set edition = edition + 1; end;
