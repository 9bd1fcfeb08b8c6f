"""What stands beside an alert, and the handover."""

from datetime import UTC, datetime, timedelta

from tests.notices import alert, fire, pods
from triagedesk.core.readers.records import Record


def beside(desk, item_id):
    found = desk.pages.of(item_id).together.items
    return {each.fold.lead.id: (len(each.fold.ids), each.shares) for each in found}


def parts(desk):
    """The handover's sections, by their headings."""
    found = (each.partition("\n\n") for each in desk.digests.since().markdown().split("\n## ")[1:])
    return {heading.partition(" (")[0]: said.strip() for heading, _, said in found}


def test_a_page_shows_what_shares_its_service_host_or_meaning_in_those_hours(desk, add, run):
    says = "Card payments are being declined by the payment provider"
    fire(
        desk, alert("Burn", says=says, service="cart", instance="db-01.eu.example:9187", job="node")
    )
    fire(desk, *pods(3), alert("Load", instance="db-01:9100"), alert("Fan", job="node"))
    add("My cart is empty", kind="mail")
    add("Payment declined", "My card payments are declined by your provider")
    add("Printer cartridge is empty")
    add("The cart was slow", created_at=datetime.now(UTC) - timedelta(days=2))
    assert beside(desk, 1) == {2: (3, "cart"), 5: (1, "db-01"), 7: (1, "cart"), 8: (1, "meaning")}
    assert beside(desk, 7) == {1: (1, "cart"), 2: (3, "cart")}
    assert 3 not in beside(desk, 2)
    assert "Happening together" in run("show", 1).out


def test_an_alert_has_its_runbooks_and_says_how_it_ended_last_time(desk):
    (desk.workspace.root / "knowledge" / "disks.md").write_text("# DiskFull\n\nRotate the logs.")
    desk.knowledge.sync()
    fire(desk, alert(began=3000, instance="a"))
    desk.decisions.done([1], "Rotated the logs")
    fire(desk, alert(began=3000, ended=2988, instance="a"))
    assert desk.pages.of(1).together.last_time == []
    fire(desk, alert(began=1000, instance="b"), alert(instance="a"))
    for item_id in (1, 2):
        found = desk.pages.of(item_id).together
        assert [e.name for e in found.runbooks] == ["https://wiki.example/DiskFull", "disks.md"]
        assert "resolved after 12m" in found.last_time[0]
        assert found.last_time[1].endswith("Rotated the logs")


def test_the_handover_says_how_things_stand_however_long_ago_they_began(desk, add):
    fire(desk, *pods(24), alert("Burn", severity="page"), alert("Noise"))
    desk.decisions.assign([25], assignee="kim")
    desk.mutes.add("alertname:Noise", "2h", "Disk swap")
    desk.decisions.snooze([add("Renew the domain").id], "3h")
    desk.decisions.snooze([add("Plan next year").id], "9d")
    desk.decisions.assign([add("Order a laptop").id], owner="purchasing")
    desk.decisions.snooze([add("Which browser?", author="ana").id])
    desk.digests.mark_visit()
    desk.decisions.note([25], "Rolled back.\nSee https://wiki.example/a_b and tell @here")
    told = parts(desk)
    burn, storm, noise = told["Still firing"].splitlines()
    assert "with kim" in burn and burn.endswith("https://prometheus.example/graph?g0.expr=Burn")
    assert "24 alerts, by pod" in storm and "nobody has it" in storm and "muted" in noise
    assert "#25" in told["Who holds what"] and "on purchasing" in told["Waiting on others"]
    assert "Renew" in told["Wakes next shift"] and "Plan" not in told["Wakes next shift"]
    assert told["Notes"].endswith(
        "> Rolled back.\n  > See https://wiki.example/a_b and tell \\@here"
    )
    assert "from ana" in told["Waiting for news"]
    assert "Disk swap" in told["Mutes"]


def test_nothing_urgent_hides_behind_and_more(desk):
    levels = ["Low"] * 20 + ["Blocker"] * 15
    desk.intake.take([Record(f"Case {n}.", fields={"priority": p}) for n, p in enumerate(levels)])
    said = desk.digests.since().markdown()
    assert all(f"Case {n}." in said for n in range(20, 35))
    assert "and 20 more" in said


def test_a_senders_link_cannot_break_out_of_its_line(desk):
    fire(desk, alert() | {"generatorURL": "https://x.example/[a](b)`@all"})
    assert parts(desk)["Still firing"].endswith("https://x.example/%5Ba%5D%28b%29%60%40all")


def test_a_storm_that_people_have_divided_says_who_has_which_part(desk):
    fire(desk, *pods(5))
    desk.decisions.assign([1, 2], assignee="me")
    desk.decisions.reject([5], "Known")
    told = parts(desk)
    held, free = sorted(told["Still firing"].splitlines())
    assert ("2 alerts" in held, f"with {desk.actor}" in held) == (True, True)
    assert ("2 alerts" in free, "nobody has it" in free) == (True, True)
    assert told["Closed here, but still firing"].startswith("- #5 ")


def test_the_headline_counts_what_calls_for_attention(desk, add):
    fire(desk, alert())
    add("Please renew the domain")
    desk.decisions.assign([1], assignee="me")
    assert desk.digests.since().headline == "1 still firing, 2 new"
