def test_alerts_that_read_alike_are_not_marked_as_duplicates_as_tickets_are(desk, add):
    words = "The error rate of the checkout service is high", "More than 5% of its requests fail."
    for kind in ("alert", "ticket"):
        for number in range(2):
            add(*words, kind=kind, global_id=f"{kind}:{number}")
    assert {each.kind for each in desk.items.list("is:likely-duplicate")} == {"ticket"}
