-- Every version of every file that was offered, whether or not it could be read.
create table files (
    id integer primary key,
    path text not null,
    digest text not null,
    size integer not null,
    options text not null,
    status text not null check (status in ('reading', 'read', 'failed', 'superseded')),
    error text,
    source text,
    records integer not null,
    last_key text,
    actor text not null,
    at text not null
);
create index files_path on files (path);
create index files_digest on files (digest);
create index files_status on files (status);

-- Original bytes in parts, so that a large file is stored in short transactions.
create table originals (
    digest text not null,
    part integer not null,
    data blob not null,
    primary key (digest, part)
);

-- What each inbox file looked like when it was last read, so that a rescan only has to stat.
create table sightings (
    path text primary key,
    signature text not null
) without rowid;

create table items (
    id integer primary key,
    external_id text,
    source text not null,
    kind text not null,
    title text not null,
    author text,
    url text,
    labels text not null,
    file_id integer references files,
    created_at text not null,
    received_at text not null,
    active_at text not null,
    repeats integer not null,
    regression integer not null,
    resolved integer not null,
    revision integer not null,

    state text not null,
    entered_at real not null,
    waiting_on text,
    gate text,
    reason text,
    snoozed_until text,
    duplicate_of integer references items,
    likely_duplicate integer,
    assignee text,
    approved_by text,
    triaged_at text,
    closed_at text,

    type text not null,
    confidence real not null,
    unsure integer not null,
    rationale text not null,
    stage text not null,
    owner text not null,
    chain text not null,
    action text not null,
    risk text not null,
    requires_approval integer not null,
    type_by text,
    owner_by text,
    due_at text,
    completeness real not null,
    needs_info integer not null,
    last_decision integer not null,

    standing text generated always as (case
        when duplicate_of is not null then 'duplicate'
        when state = 'rejected' then 'rejected'
        when state = 'completed' then 'done'
        when waiting_on in ('triage', 'clarification') then 'inbox'
        else 'active' end) stored,
    -- Twice the rank of its risk, and one more where that risk is only an unsure guess.
    urgency integer generated always as (unsure + case risk
        when 'critical' then 0 when 'high' then 2 when 'medium' then 4 else 6 end) stored
);
-- Both cover the default order and the built-in views, so neither touches the rows.
create index items_open on items (
    urgency, due_at, repeats desc, id, standing, snoozed_until, unsure, waiting_on, assignee, type, owner
) where standing in ('inbox', 'active');
create index items_order on items (urgency, due_at, repeats desc, id, standing);
create index items_rejected on items (gate) where standing = 'rejected';
create index items_external_id on items (external_id collate nocase) where external_id is not null;
create index items_duplicate_of on items (duplicate_of) where duplicate_of is not null;

create table texts (
    item_id integer primary key references items,
    file_name text not null,
    fields text not null,
    body text not null,
    quoted text not null,
    attached text not null
);

-- The names under which an item is recognised when it arrives again. A mail thread has several.
create table identities (
    key text primary key,
    item_id integer not null references items,
    digest text not null,
    updated_at text
) without rowid;
create index identities_item on identities (item_id);

-- The unmapped columns seen so far, by the name that a query uses for them.
create table field_names (
    slug text not null,
    name text not null,
    primary key (slug, name)
) without rowid;

-- Earlier versions of an item's text.
create table revisions (
    id integer primary key,
    item_id integer not null references items,
    title text not null,
    body text not null,
    fields text not null,
    replaced_at text not null
);
create index revisions_item on revisions (item_id);

create table attachments (
    id integer primary key,
    item_id integer not null references items,
    name text not null,
    media_type text not null,
    size integer not null,
    data blob not null
);
create index attachments_item on attachments (item_id);

-- Small facts about the whole file, such as which model made its vectors.
create table facts (
    name text primary key,
    value text not null
) without rowid;
