"""Removes secrets and `<private>` passages from text, before anything stores, logs or sends it.

Every pattern is anchored and bounded or possessive, so the time taken is linear in the text's length.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from memlake.guard.credentials import (
    is_issued,
    is_key,
    is_literal,
    is_long_key,
    is_mixed_password,
    is_password,
    is_random,
    is_strong_password,
    is_value,
    is_word,
)

REDACTED = "[REDACTED]"


class Redacted(NamedTuple):
    text: str
    found: tuple[str, ...]  # the sorts of secret that were removed, each once


class _Rule(NamedTuple):
    sort: str
    hints: str  # words of which the text must hold one; looking for them is far faster than the pattern
    pattern: str  # its last group to match is the candidate
    is_secret: Callable[[str], bool]


# `\b` would not do: Chinese sets no space before a key, and "\n", "%20" or a colour code may stand there.
_AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)"
_START = rf"(?:(?<![A-Za-z0-9])|{_AFTER_ESCAPE})"
_PROVIDER_KEYS = (
    r"(?:sk|xai|pplx|nvapi|tvly|glpat|glrt|gldt|GOCSPX|xox[abeprs]|xapp|tskey|PMAK|NRAK|sq0\w\w\w)-[\w-]{20,}+",
    r"(?:[sr]k_(?:live|test)|whsec|gh[opsur]|github_pat|dckr_pat|do[opr]_v1|shp(?:at|ss)|lin_api)_\w{16,}+",
    r"(?:hf|npm|gsk|r8|ntn|sbp|secret|nfp|rubygems)_[A-Za-z0-9]{30,}+",
    r"(?:(?:glsa|pcsk|lsv2|figd|fo1|sb_secret)_|ops_eyJ|dp\.(?:pt|st|sa)\.|1//0)[\w-]{30,}+",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",  # AWS
    r"(?:LTAI|AKID|AKLT|dapi)[A-Za-z0-9]{16,}+",  # Alibaba, Tencent, Volcengine, Databricks
    r"(?:AIza|ya29\.|hvs\.|pypi-AgE|ATATT3|AGE-SECRET-KEY-1|sntry[su]_)[\w=-]{30,}+",
    r"SG\.[\w-]{16,}+\.[\w-]{16,}+",  # SendGrid
    r"\d{8,10}:AA[\w-]{30,}+",  # Telegram
)
_WEBHOOKS = (
    r"hooks\.slack\.com/services/",
    r"discord(?:app)?\.com/api/webhooks/",
    r"open\.feishu\.cn/open-apis/bot/v2/hook/",
    r"qyapi\.weixin\.qq\.com/cgi-bin/webhook/send\?key=",
)
_PEM = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# The lines of a key that has lost its end, which may be quoted or numbered.
_PEM_LINES = (
    r"(?:\s*+(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,80}+)*+"
    r"(?:(?:\\[rn]|[^A-Za-z+/]){0,40}+[A-Za-z0-9+/=]{20,}+)++"
)

_VARIANT = r"(?:[_.-]?\d|[_.-](?:prod(?:uction)?|stag(?:e|ing)|dev|test|local|old|new|base))?"
_PASSWORD = rf"(?:pass(?:word|wd|phrase|code)|(?<![a-z])pwd|(?<=[_.-])pass|requirepass|密码|口令){_VARIANT}"
_KEY = (
    r"(?:(?:api|access|secret|private|signing|encryption|account|license|master|auth|app)[ _-]?key"
    rf"|secret|token|credentials?|密钥|秘钥|私钥|令牌|授权码){_VARIANT}"
)
_QUOTED = r""""([^"\n]{1,256}?)\\?"|'([^'\n]{1,256}+)'|`([^`\n]{1,256}+)`|[“「‘]([^”」’\n]{1,256}+)[”」’]"""
# Printable ASCII but for quotes, less the punctuation that ends a sentence or the next field of a URL.
_BARE = r"((?:(?![,;&]\w{1,40}+=|</|[.,;:)}\]]{1,4}+(?![!#-&(-_a-~]))[!#-&(-_a-~])++)"
_VALUE = f"(?:{_QUOTED}|{_BARE})"
_ASSIGNED = r"""(?:\\?["']|\*\*)?[ \t]{0,8}+(?::=|=>|[=:：＝](?![=:]))(?:\*\* )?[ \t]{0,8}+\\?"""
_STATED = (
    r"(?:(?: (?:for|of|to|on|in)(?: [^\s]{1,40}+){1,5}?)?"
    r"(?: (?:is|was|(?:will|should|must) be|to|has been)|'s)"
    r"(?: (?:now|still|just|probably|actually|currently|(?:set|changed|reset) to))?:? "
    r"| ?我?(?:现在|已经?|就|还|都|统一|应该|好像|默认)?"
    r"(?:是|为|用|(?:[改换设]|修改|设置|重置|更新)[成为]了?)[:：]? ?)"
)
_SCHEME = "(?:bearer|authorization: (?:basic|token))"
_FLAGS = (
    r"--password[ ]",
    r"\bsshpass -p ?",
    r"\bmysql(?:dump|admin)? (?:[^\s]{1,80}+ ){0,8}?(?-i:-p)",
    r"\b(?:docker login|mongo(?:sh|dump|restore)?) (?:[^\s]{1,80}+ ){0,8}?-p ",
    r"\bredis-cli (?:[^\s]{1,80}+ ){0,8}?-a ",
    r"\bcurl (?:[^\s]{1,200}+ ){0,8}?(?:-u|--user) ['\"]?[\w.@-]{1,64}+:",
    r"\b(?:identified by|with (?:encrypted )?password) (?=')",
    r"\brequirepass ",
    r"""\bauth=\(["'][\w.@-]{1,64}+["'], ?""",
)
# Marks that often join other things too, so that only a strong password counts after them.
_LOOSELY = (
    r"(?:(?: \([^)\n]{1,30}+\)| (?:for|of)(?: [^\s:]{1,40}+){1,4}+)?[:：]| ?->| [|-]|[>(]|\s++value:)"
    r"\s{0,12}+"
)
_ACCOUNT = r"(?:creds|credentials|login|账号)(?: are| is|[:：是])? ?[\w.@-]{1,64}+ ?[:/] ?"
_NAMED_AFTER = (
    r"(?: (?:is|as) (?:the|my|our|your) (?:\w{1,20}+ )?password(?! (?:manager|hash|polic|field|reset))"
    r"| ?(?:作为|当作?)[^\s，。]{0,6}?密码(?![管哈加]))"
)
# Any of these, and then within a few words a string that only a machine would make.
_KEY_WORD = (
    r"(?:(?<!public )(?<!pub)key|token|secret|auth|cookie|session|signature|salt|\bsk\b|[密秘私]钥|令牌)"
)
_SOON_AFTER = r"[^\n/]{0,24}?(?:\s{1,8}+(?:```\w{0,10}+\s)?)?(?<![\w+/.-])"

_PASSWORD_HINTS = "password passwd passphrase passcode pwd _pass .pass -pass requirepass 密码 口令"
_FLAG_HINTS = "pass mysql redis curl identified docker mongo auth="
_KEY_HINTS = "key secret token credential 钥 令牌 授权码"
_KEY_WORD_HINTS = "key token secret auth cookie session signature salt sk: sk： sk= 钥 令牌"
_GIVEN = f"(?:{_ASSIGNED}|{_STATED})"
_CLAUSE_END = r"(?=[.,;]?[ \t\r]*+$|[.,;] |[，。；])"

_RULES = (
    _Rule("private key", "-----", rf"({_PEM}(?:(?!-----)[\s\S]){{32,}}+-----END [A-Z ]{{1,40}}-----)", bool),
    _Rule("private key", "----- private-lines", rf"((?:{_PEM}|Private-Lines: \d){_PEM_LINES})", bool),
    _Rule("JWT", "eyj", rf"(?:(?<![\w-])|{_AFTER_ESCAPE})(eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]*+)", bool),
    _Rule("token", "mlk_", r"(mlk_[0-9a-f]{30,}+)", bool),  # a team server's
    _Rule("API key", "", rf"{_START}(?=[\w.:/-]{{20}})({'|'.join(_PROVIDER_KEYS)})", is_issued),
    _Rule("webhook", "hook", rf"(?:{'|'.join(_WEBHOOKS)})([\w/-]{{20,}}+)", is_issued),
    _Rule("password", "://", r"://[^\s:/@]{0,128}+:([^\s/]{1,256})@(?=[\w\[])", is_value),
    _Rule("password", "://", r"://[\w.-]{1,128}+:(?!\d*+/)([\w+/=]{8,256}+)@(?=[\w\[])", is_password),
    _Rule("password", "@tcp(", r":([^\s:]{1,256})@tcp\(", is_value),
    _Rule("token", "://", r"://([\w-]{20,}+)@(?=[\w\[])", is_key),
    _Rule("token", "bearer authorization", rf"(?i)\b{_SCHEME} ([\w.~+/=-]{{8,}}+)", is_key),
    _Rule("password", _FLAG_HINTS, rf"(?i)(?:{'|'.join(_FLAGS)}){_VALUE}", is_password),
    _Rule("password", _PASSWORD_HINTS, rf"(?i){_PASSWORD}{_GIVEN}(?:{_QUOTED})", is_literal),
    _Rule("password", _PASSWORD_HINTS, rf"(?i){_PASSWORD}={_BARE}", is_literal),
    _Rule("password", "pass", rf"[A-Z]_PASS(?:WORD)?={_BARE}", is_value),
    _Rule("password", _PASSWORD_HINTS, rf"(?i){_PASSWORD}{_GIVEN}{_BARE}", is_password),
    _Rule("password", _PASSWORD_HINTS, rf"(?i){_PASSWORD}{_LOOSELY}{_VALUE}", is_mixed_password),
    _Rule("password", "pw pass", rf"(?i)\b(?:pw|pass){_ASSIGNED}{_VALUE}", is_mixed_password),
    _Rule("password", "cred login 账号", rf"(?i){_ACCOUNT}{_BARE}", is_mixed_password),
    _Rule("password", "password 密码", rf"(?i)(?<![!-~])([!-~]{{6,64}}+){_NAMED_AFTER}", is_mixed_password),
    _Rule("password", "pin", r"(?i)\b(?:my|card|bank|sim|door) pin(?: code)?(?: is|:) (\d{4,8})\b", bool),
    _Rule("password", _PASSWORD_HINTS, rf"(?i)(?:{_PASSWORD} |密码){_BARE}", is_strong_password),
    # A plain word counts only where it ends the clause: not in "the password is much too short".
    _Rule("password", _PASSWORD_HINTS, rf"(?im){_PASSWORD}{_GIVEN}([a-z]{{4,40}}+){_CLAUSE_END}", is_word),
    _Rule("API key", _KEY_HINTS, rf"(?i){_KEY}(?:{_GIVEN}| ){_VALUE}", is_key),
    _Rule(
        "API key", "=", rf"(?:SECRET|TOKEN|(?:API|SECRET|ACCESS)_?KEY)=(?!\d{{1,6}}\b){_VALUE}", is_literal
    ),
    _Rule(
        "API key", "key sig=", rf"(?:_KEY{_ASSIGNED}|[?&](?:key|sig)=|\bkey{_STATED}){_VALUE}", is_long_key
    ),
    _Rule("API key", _KEY_WORD_HINTS, rf"(?i){_KEY_WORD}{_SOON_AFTER}([\w+/-]{{24,}}+={{0,2}})", is_random),
)
_PRIVATE_TAG = re.compile(r"<(/?)private>", re.IGNORECASE)
_PASSWORD_FIELD = re.compile(rf"{_PASSWORD}$", re.IGNORECASE)
_KEY_FIELD = re.compile(rf"{_KEY}$", re.IGNORECASE)


def redact(text: str, *, secrets: bool = True) -> Redacted:
    """The text with `<private>` passages dropped and, if `secrets`, each secret replaced by `[REDACTED]`."""
    public = _without_private(text)
    found = ["private text"] if public != text else []
    lower = public.lower()
    for rule in _RULES if secrets else ():
        may_apply = not rule.hints or any(hint in lower for hint in rule.hints.split())
        if may_apply and (cleaned := _apply(rule, public)) != public:
            found.append(rule.sort)
            public = cleaned
    return Redacted(public, tuple(dict.fromkeys(found)))


def redact_value(value: Any, *, secrets: bool = True) -> tuple[Any, tuple[str, ...]]:
    """`redact` for JSON: every string and key, and the value of a field with a name such as "password"."""
    found: list[str] = []

    def visit(item: Any, field: str) -> Any:
        if isinstance(item, dict):
            return {visit(key, ""): visit(inner, str(key)) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return [visit(inner, field) for inner in item]
        if secrets and (sort := _secret_field(field, item)):
            found.append(sort)
            return REDACTED
        if not isinstance(item, str):
            return item
        text, sorts = redact(item, secrets=secrets)
        found.extend(sorts)
        return text

    return visit(value, ""), tuple(dict.fromkeys(found))


def _secret_field(name: str, value: object) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int):
        return None
    if _PASSWORD_FIELD.search(name) and is_literal(str(value)):
        return "password"
    if _KEY_FIELD.search(name) and is_key(str(value)):
        return "API key"
    return None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _apply(rule: _Rule, text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        start, end = match.span(match.lastindex or 0)
        if not rule.is_secret(text[start:end]):
            return match[0]
        return text[match.start() : start] + REDACTED + text[end : match.end()]

    return _compiled(rule.pattern).sub(replace, text)


def _without_private(text: str) -> str:
    """Tags nest, and one that is never closed hides the rest: a typo must not publish the passage."""
    kept, start, depth = [], 0, 0
    for tag in _PRIVATE_TAG.finditer(text):
        if text[tag.start() - 1 : tag.start()] == "`" == text[tag.end() : tag.end() + 1]:
            continue  # `<private>` in backticks talks about the tag
        if not tag[1]:
            if depth == 0:
                kept.append(text[start : tag.start()])
            depth += 1
        elif depth:
            depth, start = depth - 1, tag.end()
    if not kept:
        return text
    if depth == 0:
        kept.append(text[start:])
    return _joined([part for part in kept if part])


def _joined(parts: list[str]) -> str:
    """Keeps the parts apart, so that two harmless halves cannot join into a tag or a key."""
    spaced = [part if part[-1].isspace() else part + " " for part in parts[:-1]]
    return "".join(spaced + parts[-1:])
