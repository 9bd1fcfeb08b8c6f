from tests.journeys.sync_kills import SyncOrdeal


def test_kills_during_syncs_and_sends_leave_both_sides_in_agreement(
    tmp_path, gitea_server, mailbox, smtp
):
    ordeal = SyncOrdeal(tmp_path, gitea_server, mailbox, smtp, seed=1)
    ordeal.run(kills=6)
    assert len(smtp.delivered) > 1
