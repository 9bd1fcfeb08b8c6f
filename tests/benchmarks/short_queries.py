"""Generates short support queries of 77 types: eleven subjects, seven needs, typos and asides."""

import random

SUBJECTS = {
    "card": "card|debit card|bank card|plastic|visa|mastercard",
    "virtual_card": "virtual card|disposable card|online card|digital card|one-time card",
    "transfer": "transfer|wire|bank transfer|money I sent|remittance|SEPA payment",
    "top_up": "top-up|top up|deposit|money I added|reload|balance load",
    "refund": "refund|reimbursement|money back|returned payment|chargeback",
    "withdrawal": "withdrawal|cash withdrawal|ATM cash|cash out|money from the machine",
    "standing_order": "standing order|recurring payment|scheduled payment|autopay|direct debit",
    "exchange": "exchange|currency conversion|FX order|currency swap|conversion to euros",
    "loan": "loan|credit line|overdraft|advance|borrowing",
    "statement": "statement|account summary|transaction history|monthly PDF|activity export",
    "insurance": "insurance|travel cover|protection plan|policy|phone cover",
}
NEEDS = {
    "late": "my {} still has not come|where is my {}|{} is taking forever|waiting a week for the {}"
    "|why is the {} pending|no sign of my {} yet|how long until the {} shows up|{} delayed again",
    "declined": "my {} was declined|{} got rejected|why did the {} fail|the {} did not go through"
    "|you refused my {}|{} keeps bouncing|it says no to my {}|the app blocked the {}",
    "fee": "why was I charged for the {}|what does the {} cost|is there a fee on a {}|is a {} free"
    "|extra charge on my {}|how much do I pay for a {}|{} pricing|commission on the {}",
    "cancel": "cancel my {}|I want to stop the {}|how do I get rid of the {}|please undo the {}"
    "|I no longer need the {}|can you call off my {}|terminate the {}|drop the {}",
    "limit": "what is the limit on a {}|maximum for a {}|how big can my {} be|raise my {} cap"
    "|how many times can I get a {}|is there a ceiling on the {}|{} allowance|hit the {} max",
    "unknown": "I do not recognise this {}|a {} I never asked for|someone else made a {}"
    "|strange {} on my account|that {} was not me|who ordered this {}|{} is fraud",
    "start": "how do I get a {}|I want to set up a {}|steps to request a {}|can I have a new {}"
    "|where in the app do I find the {}|help me arrange a {}|am I eligible for a {}|need a {}",
}
OPENINGS = [
    "",
    "",
    "",
    "",
    "hi, ",
    "hello ",
    "quick one: ",
    "sorry but ",
    "I am abroad and ",
    "this is urgent, ",
]
ENDINGS = [
    "",
    "",
    "",
    "",
    "?",
    ".",
    " please",
    " thanks",
    " from yesterday",
    ", can you check",
    ", I need it for rent",
]
ASIDES = (", the {} was fine", " (not the {})", ", I only used the {} before")


def generate(each: int, seed: int = 0) -> list[tuple[str, str]]:
    """Distinct queries with their types, shuffled."""
    chance = random.Random(seed)
    queries: dict[str, str] = {}
    for subject, names in SUBJECTS.items():
        for need, wordings in NEEDS.items():
            wanted = len(queries) + each
            while len(queries) < wanted:
                query = chance.choice(wordings.split("|")).format(chance.choice(names.split("|")))
                if chance.random() < 0.12:
                    other = chance.choice([*SUBJECTS.values()]).split("|")
                    query += chance.choice(ASIDES).format(chance.choice(other))
                query = chance.choice(OPENINGS) + query + chance.choice(ENDINGS)
                slips = "".join(c for c in query if chance.random() > 0.03)
                queries.setdefault(slips, f"{subject}_{need}")
    return chance.sample(sorted(queries.items()), len(queries))
