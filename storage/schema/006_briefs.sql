-- Every version of an item's brief. The first is written when someone first looks.
create table briefs (
    item_id integer not null references items,
    version integer not null,
    -- What it was written from, so that a change to the item's text or type is noticed.
    basis text not null,
    change text not null,
    actor text not null,
    at text not null,
    brief text not null,
    -- Every edit so far, to be made again if the brief is rewritten.
    edits text not null,
    primary key (item_id, version)
);
