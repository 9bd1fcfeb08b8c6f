"""A string is iterable, so neither Python nor a type checker objects to one in place of a list."""


def test_a_lone_path_id_or_label_is_not_read_letter_by_letter(desk, tmp_path, monkeypatch):
    folder = tmp_path / "exports"
    folder.mkdir()
    rows = "".join(f"OPS-{n},Problem {n}\n" for n in range(1, 13))
    (folder / "t.csv").write_text(f"id,title\n{rows}")
    (folder / "diary.txt").write_text("Not a ticket")
    monkeypatch.chdir(folder)
    assert len(desk.previews.of("t.csv")) == 1
    assert desk.intake.add("t.csv").added == 12
    assert [each.id for each in desk.decisions.reject("12").items] == [12]
    assert desk.decisions.label([3], add="ui").items[0].labels == ("ui",)
    assert list(desk.observations.add("Restart the spooler", tags="printing").tags) == ["printing"]
    assert desk.mutes.add(4, "1h").mute.query == "id:4"
    assert desk.purges.purge("12").items == [12]
    assert desk.items.get(1).title == "Problem 1"
