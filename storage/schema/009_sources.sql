-- The latest run of each scheduled source.
create table source_runs (
    name text primary key,
    ran_at text,
    outcome text,
    error text,
    failed_at text,
    -- While this lies ahead, a process is running the source. If it dies, its slot is still owed.
    held_until text
) without rowid;
