-- A merge, its undo and a dismissal each teach the duplicate marks. Until a process has weighed the
-- marks again, this fact says that it is owed.
create trigger verdict_merged after update of duplicate_of on items
when old.duplicate_of is not new.duplicate_of and exists (select 1 from duplicate_candidates)
begin
    replace into facts values ('unlearned verdict', hex(randomblob(8)));
end;

create trigger verdict_dismissed after insert on distinct_pairs
begin
    replace into facts values ('unlearned verdict', hex(randomblob(8)));
end;
