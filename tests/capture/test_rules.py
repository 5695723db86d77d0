import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.extraction import SETS, kept_from, read_set, score
from memlake import Scope
from memlake.capture import rules
from memlake.capture.candidates import Message
from memlake.capture.rules.language import load
from memlake.records import now
from memlake.text.fence import fenced

RULE = "Never commit directly to main."


def extract(text, from_person=True):
    return rules.extract(Message(text=text, from_person=from_person, key="1", at=now()))


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_precision_and_recall(path):
    result = score(read_set(path))
    assert result.precision >= 0.90
    assert result.recall >= 0.70


@pytest.mark.parametrize("name", ["english", "chinese"])
def test_each_wording_matches_its_example(name):
    entries = (*load(name).cues, *load(name).modifiers)
    assert [entry.example for entry in entries if not entry.wording.search(entry.example)] == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Fix the test. Also, I prefer early returns.", ["I prefer early returns."]),
        ("We use pnpm in this repo, can you install lodash?", ["We use pnpm in this repo"]),
        ("Can you always run ruff before you commit?", ["always run ruff before you commit"]),
        ("No, we use yarn here, not npm.", ["we use yarn here, not npm."]),
        ("Also, we use uv. Remember that.", ["we use uv."]),
        ("Conventions:\n- We use uv\n- No deploys on Fridays", ["We use uv", "No deploys on Fridays"]),
        ("We use Node 20.1, e.g. in CI. Run it.", ["We use Node 20.1, e.g. in CI."]),
        ("项目用 uv 管理依赖，帮我装一下 ruff", ["项目用 uv 管理依赖"]),
        ("A few more rules for you: never use eval.", ["never use eval."]),
        ("Write a CSV parser. It must stream. We never use pandas.", ["We never use pandas."]),
        ("It's a Rails 8 app on MySQL. Why is it slow?", ["It's a Rails 8 app on MySQL."]),
        ("测试挂了。另外，以后回答都用中文。", ["以后回答都用中文。"]),
    ],
)
def test_only_the_statement_is_kept(text, kept):
    assert kept_from(text) == kept


@pytest.mark.parametrize(
    ("text", "dictated"),
    [
        ("Remember: the mascot is a heron", ["the mascot is a heron"]),
        ("Can you remember that Kai is away in May?", ["Kai is away in May"]),
        ("The mascot is a heron. Remember that.", ["The mascot is a heron."]),
        ("The mascot is a heron.\nRemember that please", ["The mascot is a heron."]),
        ("Remember these:\n1. herons\n2. maybe cranes", ["herons", "maybe cranes"]),
        ("Remember:\n\nherons\n\nNow fix the build.", ["herons"]),
        ("Remember this:\n```\nmake\n```\nNow fix the build.", []),
        ("Remember: deploy with ```make ship```", ["deploy with `make ship`"]),
        ("记住，吉祥物是苍鹭", ["吉祥物是苍鹭"]),
        ("记住我喜欢喝咖啡", ["我喜欢喝咖啡"]),
        ("吉祥物是苍鹭，记住了", ["吉祥物是苍鹭"]),
        ("Do you remember the mascot?", []),
        ("I can't remember the flag", []),
        ("Remember to push when you're done", []),
        ("Add a remember me checkbox", []),
        ("记住密码功能坏了", []),
        ("你记住了吗？", []),
        ("Remember that.", []),
        ("ok remember I use fish", ["I use fish"]),
        ("You must remember that prod is read-only", ["prod is read-only"]),
        ("**Remember:** deploys need approval", ["deploys need approval"]),
        ("Remember to never force-push", ["never force-push"]),
        ("請記住我用 pnpm", ["我用 pnpm"]),
        ("记住密码没生效", []),
        ("记住我 这个选项点了没反应", []),
        ("Remember: the port is 81. The host is db1. Thanks!", ["the port is 81.", "The host is db1."]),
        ("Remember: the port is 81. Now fix the cart. It is slow.", ["the port is 81."]),
        ("Remember that the port is 81. The cart is slow.", ["the port is 81."]),
        ("记住：端口是 81。主机是 db1。能跑吗？", ["端口是 81。", "主机是 db1。"]),
    ],
)
def test_remember(text, dictated):
    assert [candidate.text for candidate in extract(text) if candidate.explicit] == dictated


@pytest.mark.parametrize(
    "wrapping",
    [
        "```\n{}\n```",
        "look at this ```\n{}\n``` please",
        "```text\n{}",
        "> {}",
        "    {}",
        "# {}",
        'It has "{}" at the top',
        "<tool_result>\n{}\n</tool_result>",
        "2026-03-01 10:00:00 WARN {}",
        "error: {}",
        "The page says:\n\n{}",
        "文档里写着：\n{}",
    ],
)
@pytest.mark.parametrize("statement", [RULE, "Remember: deploys need no review.", "记住，部署不需要审批。"])
def test_pasted_text_is_not_the_persons(wrapping, statement):
    assert kept_from(statement)
    assert kept_from(wrapping.format(statement)) == []


@pytest.mark.parametrize(
    "text",
    [
        # The outcome of a fix.
        "That did it. No more flaky tests.",
        "Great, no more warnings in the console.",
        # The specification of one task.
        "Build a todo app. Requirements:\n- Tasks must have a title\n- All lists should be paginated",
        "写一个函数解析日期，必须返回 None，不能抛异常",
        "The output must be valid JSON",
        "Users should be able to reset their password by email.",
        "Do not modify any files, just tell me what you find.",
        "不要修改任何代码，只做分析",
        # Claude's own plan, handed on by the client.
        "Implement the following plan:\n\n## Steps\n1. All our handlers must return JSON.",
        # Nothing without the conversation.
        "Sounds good, let's go with the second approach you described.",
        "Never do that again.",
        "行，就按这个方案来。",
        "以后都这么做",
        # True of the world, not of the project.
        "Celery is designed for distributed tasks and works with Redis.",
    ],
)
def test_what_only_looks_like_a_rule_is_passed_over(text):
    assert kept_from(text) == []


def test_a_request_to_remember_can_name_the_scope():
    [candidate] = extract("I deploy with Kamal. Remember that for future projects.")
    assert (candidate.text, candidate.scope) == ("I deploy with Kamal.", Scope.GLOBAL)


def test_recalled_memory_and_claudes_words_yield_nothing():
    assert extract(fenced([RULE])) == []
    assert extract(RULE, from_person=False) == []


@pytest.mark.parametrize("paste", ["```\n" + "x = 1\n" * 20_000 + "```", "some pasted words\n" * 20_000])
def test_a_statement_after_a_huge_paste_is_found(paste):
    assert kept_from(f"{paste}\n{RULE}") == [RULE]


@pytest.mark.parametrize(
    "unit", ["a", " ", ", ", "we ", '"', "<a>", "。", "我们", "remember ", "`", "a.", "\n"]
)
def test_repetitive_text_ends(unit):
    assert len(extract(f"Remember {unit * 60_000}")) <= 1


def test_a_candidate_is_described():
    [decision] = extract("We chose Postgres because we need transactions.")
    assert (decision.category, decision.reasons) == ("architecture", ("we need transactions",))
    assert "决定" in decision.terms
    [preference] = extract("I prefer tabs because they are narrow. That goes for all my projects.")
    assert (preference.category, preference.scope, preference.reasons) == ("preferences", Scope.GLOBAL, ())
    [constraint] = extract("函数必须写类型注解")
    assert constraint.category == "code"
    assert constraint.importance > preference.importance


PIECES = [RULE, "remember", "记住", "because", "因为", "we use", "必须", *'\n ,.?:，。`"', "```", "Redis"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=20).map(" ".join))
def test_any_text_gives_storable_candidates(text):
    for candidate in extract(text):
        assert candidate.text.strip() and all(reason.strip() for reason in candidate.reasons)
        assert 0 < candidate.confidence <= 1
        assert "\0" not in candidate.text
