-- The contextual encoder's vector of each item. One with no row here is still to be encoded, so
-- intake writes nothing for it. The flags are set once its suggestion and its mark have followed.
create table encodings (
    item_id integer primary key,
    vector blob not null,
    suggested integer not null default 0,
    compared integer not null default 0
);
create index encodings_progress on encodings (compared, suggested);
create index encodings_unsuggested on encodings (item_id) where not suggested;
create virtual table encoding_signs using vec0 (signs bit[384]);

create trigger encoding_outdated after update of revision on items when new.revision != old.revision
begin delete from encodings where item_id = new.id; end;

-- The same for types' examples and names, so that suggesting never has to load the encoder.
create table phrase_encodings (
    phrase text primary key,
    vector blob not null
);

-- The earlier item that each one most likely repeats, whether or not that is enough for a mark.
-- What people then do with the two teaches how the evidence is to be weighed.
create table duplicate_candidates (
    item_id integer primary key,
    other_id integer not null,
    evidence text not null,
    chance real not null
);
