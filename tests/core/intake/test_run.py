def test_a_renamed_file_that_then_grows_is_still_one_item(desk, write):
    first = write("a.txt", "Half a note\nthe fir")
    desk.intake.add([first])
    desk.intake.add([first.rename(first.with_name("b.txt"))])
    desk.intake.add([write("b.txt", "Half a note\nthe first")])
    assert [desk.items.detail(each).body for each in desk.items.ids()] == ["the first"]


def test_a_copy_that_is_then_edited_is_an_item_of_its_own(desk, write):
    for name, body in (("a.txt", "on web-01"), ("b.txt", "on web-01"), ("b.txt", "on web-02")):
        desk.intake.add([write(name, f"The disk is full\n{body}")])
    assert desk.items.count() == 2
