import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.base.credentials import redact, redact_together


def noise(length, letters=string.ascii_letters + string.digits):
    """Keys are made here, so that no scanner finds one in this file."""
    return "".join(random.Random(length).choices(letters, k=length))


GITHUB = "ghp_" + noise(36)
AWS = "AKIA" + noise(16, string.ascii_uppercase + "234567")
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("around", "value"),
    [
        ("Größe: it fails with {} since today", GITHUB),
        ("{}", AWS),
        (f"{AWS}\naws_secret_access_key = {{}}\n", noise(40)),
        (f"the pair is {AWS} / {{}} in prod", noise(40)),
        ("pushed with {}.", "glpat-" + noise(20)),
        (
            "bot {} stopped",
            f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}",
        ),
        ("key ({})", "sk_live_" + noise(32)),
        ("maps?key={}&z=1", "AIza" + noise(35)),
        ("postgres://app:{}@db.example.com/x", "Hunter2Pass"),
        ("redis://:{}@localhost:6379", "sesame"),
        ("amqp://app:{}@mq/", "p@ss!w0rd"),
        ("My password is {}.", "Tr0ub4dor"),
        ("**Password:** {}", "winter#tyres"),
        ('{{"db_password": "{}"}}', "s3cr3t-horse"),
        ("Server=x;Pwd={};", "Summer2024"),
        ("user: ann\npassword: {}\nhost: db1", "sesame"),
        ("Hi, the password is {}. Thanks", "sunshine"),
        ("The wifi password is {} and it fails", "Opensesame"),
        ("jdbc:derby:db;user=ann;password={};create=true", "swordfish"),
        ("Server=x;Pwd={};", "swordfish"),
        ("Wifi password: {}", "sesame"),
        ("Forgot password: {}", "Summer2024"),
        ('connect(user="ann", password="{}")', "swordfish"),
        ('password = "{}"', "correct-horse-battery"),
        ('conf.set("fs.s3a.secret.key","{}")', noise(40)),
        ("conf.set('client.secret', '{}')", "marmalade"),
        ('props.put("api.key", "{}");', noise(24)),
        ("<name>ssl.keystore.password</name>\n  <value>{}</value>", "swordfish"),
        ("fs.s3a.secret.key={}", noise(40)),
        ("Пароль: {}", "Zima2024"),
        ("wachtwoord: {}", "Zomer2024"),
        ("密码：{}", "Summer2024"),
        ("export DB_PASS={}", "Summer2024"),
        ('"password": "{}"', "Summer7&winter;9x"),
        ("CREATE USER a IDENTIFIED BY '{}';", "Summer2024"),
        ("ALTER ROLE a WITH PASSWORD '{}';", "Summer2024"),
        ("mysql -u root -p{} shop", "Summer2024"),
        ("mongosh --password {} shop", "Summer2024"),
        ("sshpass -p {} ssh db1", "Summer2024"),
        ("docker login -u ann -p {}", "Summer2024"),
        ("<password>{}</password>", "Summer2024"),
        ("| Password | {} |", "Summer2024"),
        ("SECRET_KEY_BASE={}", noise(40, "0123456789abcdef")),
        ("Cookie: sessionid={}; a=b", noise(32, "0123456789abcdef")),
        ("see {}", f"{GITHUB[:20]}\u200b{GITHUB[20:]}"),
        ("Authorization: Bearer {}", noise(30)),
        ("Authorization: Basic {}", "YW5uOmh1bnRlcjI="),
        ("export SHOP_API_KEY={}", noise(32, "0123456789abcdef")),
        (f"> {PEM}\n> {{}}\n> {noise(63)}", noise(64)),
    ],
)
def test_a_credential_gives_way_to_a_marker(around, value):
    redacted = redact(around.format(value))
    assert "[redacted " in redacted
    assert value[-6:] not in redacted and value[4:10] not in redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "The password is incorrect, and the password: required hint stays",
        "password = os.environ['DB_PASSWORD'] or self.config.password2",
        "password: ${DB_PASSWORD} or password=******** or password: <your password>",
        "postgres://user:password@localhost/db and https://example.com:8443/a@b",
        f"commit {noise(40, '0123456789abcdef')} of 123e4567-e89b-12d3-a456-426614174000",
        "PWD=/home/ann/go1.5 token = tokenizer.convert_ids_to_tokens",
        "My password is wrong. Password: required\nThe password is used, or password is too long",
        "Forgot password: button\nReset password: Android, iOS\nRe: Password: Firefox and Chrome",
        "The password is stale. My password is confidential, and the password is alphanumeric.",
        "Passwort: gesperrt\nPassword: scaduta\nEnter password: Sorry, try again.",
        'connect(user=user, password=args) if name in ("password", "token_name")',
        "pwd: couldn't find directory entry",
        "Reset password: button does nothing, since the password is case-sensitive.",
        "login(password: string) calls login({password: newPassword, user}) with password = other",
        'fields = ["password", "email", "name"]; label("password", "Password")',
        'conf.set("fs.s3a.secret.key", "${SECRET}"); conf.set("token", "identifier")',
        "mysql -u root -p shop2024 --port=3306, then --password --host=db1 or --password option",
        "| Password | Required |, <password>${env.PW1}</password> and first_pass: finished",
        "request failed, session_id=123e4567-e89b-12d3-a456-426614174000",
        "a soft\xadhyphen beside the word password",
        "Unexpected token: AbstractSyntaxTreeNode",
    ],
)
def test_what_only_looks_like_one_stays(text):
    assert redact(text) == text


def test_the_marker_names_the_kind_and_tells_keys_apart_but_not_passwords():
    assert redact(f"use {GITHUB}!").startswith("use [redacted github pat ")
    assert redact(GITHUB) != redact("ghp_" + noise(37)[:36])
    assert redact("password: Summer2024") == "password: [redacted password]"


def test_what_one_part_names_is_taken_out_of_the_others():
    parts, found = redact_together(["Summer2024 fails", "", "password: Summer2024", "é"])
    assert parts == ["[redacted password] fails", "", "password: [redacted password]", "é"]
    assert [each.value for each in found] == ["Summer2024"]


def test_a_key_that_runs_from_one_part_into_the_next_leaves_both():
    parts, _ = redact_together([PEM, f"{noise(64)}\n{noise(63)} is ours", "end"])
    assert noise(64) not in parts[1] and parts[1].endswith(" is ours") and parts[2] == "end"


@given(st.lists(st.text(max_size=20), max_size=4), st.integers(0, 4))
def test_only_the_credential_changes(parts, place):
    marker = redact(GITHUB)
    redacted, _ = redact_together([*parts[:place], f"ü {GITHUB} ü", *parts[place:]])
    assert redacted == [*parts[:place], f"ü {marker} ü", *parts[place:]]


@pytest.mark.parametrize(
    "value",
    [
        *("Tr0ub4dor&3", "hunter2;Zq9", "Summer,2024x", "a1&b2;c3,d4", "Winter24<3u"),
        *("Winter24\\x9", "Winter24'x9", "Tr0ub&dor3", "Winter24&&more"),
    ],
)
@pytest.mark.parametrize(
    "around",
    [
        "My password is {}, and it fails",
        "password: {}\nhost: db1",
        "login?password={}&user=ann",
        "login?password={}&amp;user=ann",
        "Pwd={};User Id=ann",
        "<p>Password: {}</p>",
        '{{"password": "{}","user":"ann"}}',
    ],
)
def test_a_password_goes_whole_and_alone_whatever_marks_it_has(around, value):
    assert redact(around.format(value)) == around.format("[redacted password]")


def test_a_quoted_password_goes_with_its_spaces():
    assert (
        redact('password="Winter24 in Oslo" user="a"') == 'password="[redacted password]" user="a"'
    )


@pytest.mark.parametrize("value", ["Tr0ub4dor99xQ", "hunter22", "winter#tyres"])
@pytest.mark.parametrize(
    "around",
    [
        '- name: DB_PASSWORD\n  value: "{}"\n- name: DB_HOST',
        '{{"name": "DB_PASS", "value": "{}"}}',
        "Password:\n{}\nThanks",
        "### Password\n\n{}\n\n### Browser",
        "h3. Password\n{{{{{}}}}}",
        "**Password**\n```\n{}\n```",
        "Password: <b>{}</b>",
        "<b>Password:</b> {}",
        "| **DB password** | `{}` |",
        "User | ann\nPassword | {}\nHost | db1",
        "<tr><td>Password</td>\n<td>{}</td></tr>",
        "The password for the admin account is {}.",
        "I changed the password to {}, and it fails",
        "login: ann pass: {}",
        "pw: {}",
        "machine db1 login ann password {}",
        "machine db1\n  login ann\n  password {}\n",
        "creds are admin / {}",
        "Credentials for the test shop: `ann@example.org` / `{}`",
        "You can login with ann:{}, and it fails",
        "User/pass: ann / {}",
        "**Login:** ann/{}",
        "| User | Password |\n|---|:-:|\n| ann | `{}` |\n| bob | none |",
        "||Host||DB password||Notes||\n|db1|{}||",
        "+----+--------+\n| id | passwd |\n+----+--------+\n|  1 | {} |\n+----+--------+",
        "Größe\tPasswort\r\ngroß\t\r\nklein\t{}\r\n",
        'Our accounts:\n\nuser,password,role\nann,"{}",admin2x\n\nThanks',
        "> Pwd;User\n> {};ann2024",
        "USER NAME   PASSWORD      ROLE\n---------   --------      ----\nann lee     {}  admin",
        "redis-cli -h db1 -a {} ping",
        "jdbc:oracle:thin:scott/{}@db:1521/x",
    ],
)
def test_a_password_is_found_by_a_label_that_stands_apart(around, value):
    assert redact(around.format(value)).replace("url password", "password") == around.format(
        "[redacted password]"
    )


@given(
    st.sampled_from(["|", " | ", "\t", ";", ",", "   "]),
    st.lists(st.text("abé1", min_size=1, max_size=8), min_size=1, max_size=4),
    st.integers(0, 4),
)
def test_only_the_column_of_passwords_changes(separator, others, place):
    def table(*cells):
        rows = ([*others[:place], cell, *others[place:]] for cell in ("Password", *cells))
        return "\n".join(map(separator.join, rows))

    marker = "[redacted password]"
    assert redact(table("Zima2024é", "none", "hunter22")) == table(marker, "none", marker)


@pytest.mark.parametrize("phrase", ["My Dog Rex 2026!", "correct horse battery staple"])
def test_a_quoted_phrase_is_a_password(phrase):
    assert redact(f'{{"password": "{phrase}"}}') == '{"password": "[redacted password]"}'


def test_a_key_that_markdown_has_escaped_is_the_same_key():
    escaped = GITHUB.replace("_", "\\_")
    assert redact(f"my\\_key is {escaped}.") == f"my\\_key is {redact(GITHUB)}."


@pytest.mark.parametrize(
    "text",
    [
        '{"password": "Enter your password"}, {"password": "must have 8 characters"}',
        '{"password": "Mot de passe"}, {"password": "too short"}',
        "- name: DB_PASSWORD\n  value: $(FROM_VAULT1)\n- name: PASSWORD\n  value: required",
        "password:\n  secretKeyRef1:\n### Password\n\n_No response_\nPassword:\nv1.22.3",
        "Password:\nann2@example.com\nPassword | Required\nPassword: <b>wrong</b>",
        "The password for the admin account is expired. I changed the password to something",
        "The password for this is OPS-123, and the password was sha256, set the password to a.b2",
        "--- PASS: TestLogin2 (0.01s)\nfirst pass: 1200ms, second pass: lowering, pw=getpwnam(u1)",
        "the login page password field2 is slow; redis-cli -a $REDIS_PW1",
        "| Password reset | Browser |\n|---|---|\n| Chrome120 | fails |",
        "user,password\nann,required\nbob,${PW_1}\ncat,v1.22.3\n\nSeen on,Chrome120",
        "field({\n  hint:'password',\n  height:29,\n}); open(\n  user, password,\n  x, ip4addr,\n)",
        "org.kext.mapw\t1.0\norg.kext.Wifi80211Family\t2.3\n\nhint:'password',a\nheight:29,b",
        "I typed my password, twice\nChrome120x fails, too",
        "login with http://host1/app, credentials: config/secrets2.yml, login on iOS/Android14x",
        "jdbc:oracle:thin:@db:1521/x and jdbc:oracle:thin:user/password@db",
    ],
)
def test_a_loose_label_does_not_make_a_password_of_what_follows(text):
    assert redact(text) == text
