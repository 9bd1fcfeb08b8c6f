import pytest

from triagedesk.core.readers.records import Record

TICKETS = {
    "POL-358": ("Checkout times out for EU customers", "PaymentGateway.charge waits 30 seconds."),
    "POL-12": ("Invoice shows the wrong total", "Seen on 358 invoices since Monday."),
    "POL-20": ("Database connection pool exhausted", "Workers block until they are restarted."),
    "POL-21": ("Add a dark theme", "The white background is tiring at night."),
    "POL-22": ("Ошибка при оплате картой", "Платежи не проходят на новых серверах."),
    "POL-23": ("Не приходят письма", "Рассылка остановилась вчера вечером."),
    "POL-24": ("用户无法登录系统", "输入密码后页面一直加载。"),
    "POL-25": ("The car will not start", "Its engine makes no sound."),
    "POL-26": ("Build breaks with the C++ compiler", "It can't find foo-bar.h any more."),
}


@pytest.fixture
def tickets(desk):
    """A few items on different subjects. Returns each one's id by its external id."""
    records = [Record(title, body, external_id=name) for name, (title, body) in TICKETS.items()]
    return dict(zip(TICKETS, desk.intake.take(records, source="tests"), strict=True))
