"""What is on each server when a page of the guide begins."""

from tests.servers.gitea import Repository

SHOP_LABELS = ("bug", "enhancement", "question", "security", "duplicate", "wontfix", "P0")
CLOSED_ISSUES = (
    ("Checkout crashes on an empty basket", "It throws a KeyError on version 2.1.", "bug"),
    ("Add Apple Pay", "It would be great to offer it at checkout.", "enhancement"),
    ("How do I change the currency?", "I cannot find the setting.", "question"),
)
OPEN_ISSUES = (
    (
        "CSV export crashes on orders with no address",
        "Open Orders and press Export. On version 2.3 it fails with a KeyError.",
    ),
    (
        "CSV export crashes on orders with no address set",
        "Open Orders and press Export. On version 2.3 it fails with a KeyError every time.",
    ),
    ("Add a dark theme", "It would be nice to have a dark theme for the admin pages."),
    ("Invoices in two languages", "Our customers in Belgium expect French and Dutch."),
    ("Search is broken", ""),
    ("Stored XSS in product reviews", "A script tag in a review runs for every visitor."),
)
MAIL = (
    (
        "Charged twice for March",
        "Our card was charged twice for invoice 2041. Could you refund one of the payments?",
        "accounts@example.com",
    ),
    ("Cannot log in", "The login page shows an error since this morning.", "it@example.net"),
    (
        "Webhook fails with an error",
        "It fails with a 500. We connect with postgres://shop:Xk29vLq81z@db.example.net/orders",
        "dev@example.net",
    ),
    ("Grow your traffic today", "We can put your site on the first page.", "offers@spam.example"),
)


def shop(gitea):
    """The repository maintainer/shop, with a little history and six open issues."""
    gitea.ask("POST", "/user/repos", {"name": "shop"})
    repository = Repository(gitea, "maintainer/shop", SHOP_LABELS)
    for title, body, label in CLOSED_ISSUES:
        repository.open(title, body, [label], closed=True)
    for title, body in OPEN_ISSUES:
        repository.open(title, body)
    return repository


def night(alertmanager):
    alertmanager.fire("CheckoutLatencyHigh", service="checkout", severity="critical")
    for pod in range(12):
        alertmanager.fire(
            "PodCrashLooping", service="checkout", pod=f"checkout-{pod}", severity="warning"
        )
    alertmanager.fire("DiskIOHigh", instance="db-01", severity="warning")


def morning_mail(mailbox):
    for subject, body, sender in MAIL:
        mailbox.receive(subject, body, sender)
