"""Two statements, and what the later does to the earlier."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlake.write.compare import Relation, parse, relation
from memlake.write.compare.tokens import tokens

DATA = Path(__file__).parents[2] / "benchmarks" / "data"
RETIRING = (Relation.CHANGE, Relation.IMPLIED_CHANGE, Relation.REPEAT)


def between(old, new):
    return relation(parse(old), parse(new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We use uv.", "we  use UV"),
        ("The project uses Postgres", "We use PostgreSQL"),
        ("Tokens expire after two hours", "Tokens expire after 120 min"),
        ("我们用 ８０８０ 端口。", "用8080端口"),
    ],
)
def test_repeats(old, new):
    assert between(old, new) == Relation.REPEAT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The field is userId", "The field is userID"),
        ("Python 3.1 is required", "Python 3.10 is required"),
        ("Alert when load > 5", "Alert when load < 5"),
        ("The offset is 5", "The offset is -5"),
        ("Schedule: 5 * * * *", "Schedule: * 5 * * *"),
        ("Sync from staging to production", "Sync from production to staging"),
        ("Reviews are required", "Reviews were required"),
        ("Tests may be skipped", "Tests must be skipped"),
        ("Use C", "Use C++"),
        ("The team is remote", "The repository is remote"),
        ("Quote with ' only", 'Quote with " only'),
        ("Порт открыт", "Порт закрыт"),
        ("The " + "long " * 200 + "port is 1", "The " + "long " * 200 + "port is 2"),
    ],
    ids=lambda text: text[:30],
)
def test_no_correction_is_too_small(old, new):
    assert between(old, new) != Relation.REPEAT


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("I like tea", "I no longer like tea", Relation.CHANGE),
        ("缓存十分钟过期", "缓存一小时过期", Relation.CHANGE),
        ("数据库用 MySQL", "把 MySQL 换成 PostgreSQL", Relation.CHANGE),
        ("We use Redis for caching", "We no longer use Redis", Relation.IMPLIED_CHANGE),
        ("We use Redis and Kafka", "We no longer use Redis", Relation.CONFLICT),
        ("The port is 80, never expose it to the internet", "The port is 90", Relation.CONFLICT),
        ("The API runs on port 80 and uses JWT", "The API now runs on port 90", Relation.CONFLICT),
        ("Users get 10 credits", "New users get 5 credits", Relation.NONE),
        ("Staging uses port 80", "Production uses port 443", Relation.NONE),
    ],
)
def test_only_what_is_wholly_outdated_is_changed(old, new, expected):
    assert between(old, new) == expected


@pytest.mark.parametrize(
    "spellings",
    [
        ("2 hours", "two hours", "120min", "两小时", "2 个小时"),
        ("30 minutes", "半小时", "三十分钟"),
        ("2 pm", "14:00", "下午两点"),
        ("March 3", "3rd March", "3 月 3 日"),
        ("1,024 KB", "1MB"),
        ("Thursdays", "every Thursday", "每周四", "星期四"),
    ],
)
def test_a_value_is_the_same_however_it_is_spelt(spellings):
    assert len({tuple(token.form for token in tokens(text)) for text in spellings}) == 1


@pytest.mark.parametrize("name", ["changes.json", "changes-tuning.json"])
def test_the_tuning_sets_meet_their_targets(name):
    content = json.loads((DATA / name).read_text(encoding="utf-8"))
    changes = [between(each["statement"], each["change"]) for each in content["triples"]]
    paraphrases = [between(each["statement"], each["paraphrase"]) for each in content["triples"]]
    both = [between(*pair) for one in content["both_true"] for pair in (one, one[::-1])]
    assert Relation.REPEAT not in changes
    assert changes.count(Relation.CHANGE) >= 0.5 * len(changes)
    assert changes.count(Relation.NONE) <= 0.2 * len(changes)
    assert paraphrases.count(Relation.CONFLICT) <= 0.1 * len(paraphrases)
    assert not set(both) & set(RETIRING)
    assert both.count(Relation.CONFLICT) <= 0.25 * len(both)


WORDS = "we use not no longer from to switched port 80 443 MySQL Postgres owns Ana , is 把 换成 不 十 分钟 点"
statements = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=8).map(" ".join)


@settings(max_examples=400)
@given(statements, statements)
def test_any_two_texts_compare_and_repeats_go_both_ways(one, other):
    assert between(one, one) == Relation.REPEAT
    assert (between(one, other) == Relation.REPEAT) == (between(other, one) == Relation.REPEAT)
