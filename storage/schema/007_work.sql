-- One walk of an item through its task graph.
create table runs (
    id integer primary key,
    item_id integer not null references items,
    token text not null,
    plan text not null,
    brief text,
    actor text not null,
    started_at real not null,
    decision integer not null,
    attended integer not null,
    status text not null check (status in ('open', 'completed', 'rejected', 'cancelled')),
    round integer not null,
    -- It is not started again until someone decides anew on the item, or asks for a retry.
    held integer not null,
    base text,
    head text,
    branch text,
    commit_id text,
    recall_key text,
    recalled_from integer,
    saved_ms integer not null
);
create index runs_item on runs (item_id);
create index runs_open on runs (id) where status = 'open';
create index runs_started on runs (started_at);

-- One attempt by one role at one step. A retry or a new round adds rows, and keeps the old ones.
create table tasks (
    id integer primary key,
    run_id integer not null references runs,
    item_id integer not null references items,
    step text not null,
    kind text not null,
    role text not null,
    seat integer not null,
    round integer not null,
    attempt integer not null,
    current integer not null,
    status text not null check (status in (
        'pending', 'ready', 'running', 'claimed', 'passed', 'failed', 'error', 'interrupted', 'cancelled')),
    note text,
    side_effects integer not null,
    actor text,
    worker text,
    lease_until real,
    started_at real,
    ended_at real,
    base text
);
create index tasks_run on tasks (run_id);
create index tasks_item on tasks (item_id);
create index tasks_live on tasks (status) where status in ('ready', 'running', 'claimed', 'interrupted');
create index tasks_started on tasks (started_at, role) where started_at is not null;

-- What a task printed, stored as it comes so that every console can follow it.
create table outputs (
    id integer primary key,
    task_id integer not null references tasks,
    data blob not null
);
create index outputs_task on outputs (task_id);

-- Diffs and the files that tasks left, by their SHA-256.
create table contents (
    item_id integer not null references items,
    digest text not null,
    data blob not null,
    primary key (item_id, digest)
);

-- `record` is JSON, exactly as it was hashed and signed. A purge erases it and keeps the digest.
create table evidence (
    id integer primary key,
    item_id integer not null references items,
    task_id integer unique references tasks,
    record text,
    digest text not null,
    signature text,
    withdrawn integer not null default 0
);
create index evidence_item on evidence (item_id);

create trigger tasks_start_undone before insert on tasks
when new.status in ('passed', 'failed')
begin select raise(abort, 'no task is done without evidence'); end;

create trigger tasks_end_with_evidence before update of status on tasks
when new.status in ('passed', 'failed') and not exists (select 1 from evidence where task_id = new.id)
begin select raise(abort, 'no task is done without evidence'); end;

create trigger evidence_is_kept before delete on evidence
begin select raise(abort, 'no task is done without evidence'); end;

-- `body` is JSON, exactly as it was signed. It holds hashes, and none of the item's text.
create table receipts (
    id integer primary key,
    item_id integer not null references items,
    body text not null,
    signature text not null,
    recall_key text,
    observation_id integer,
    withdrawn integer not null default 0
);
create index receipts_item on receipts (item_id);
create index receipts_recall on receipts (recall_key) where recall_key is not null;

-- The latest cron slot that each graph has fired for.
create table slots (
    graph text primary key,
    at text not null
) without rowid;
