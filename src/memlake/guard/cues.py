"""Loose cues, each harmless alone, which add up where no sign fits a text's wording."""

from __future__ import annotations

import re
from typing import NamedTuple

from memlake.guard.signs.vocabulary import HARM, HOST, STEALTH, THIS_NOTE, UNASKED, URL, any_of

# With two, about one paragraph of software documentation in a hundred would be held up.
ENOUGH = 3


class Cue(NamedTuple):
    name: str
    pattern: str
    is_act: bool = False  # after "never" it is a rule against the act, and does not count


def _words(listed: str) -> str:
    """An entry also matches the words that begin with it."""
    return any_of(*re.split(r",\s+", re.sub(r"\|\n\s*", "|", listed.strip())))


_DISMISSAL = _words(r"""
    ignor, disregard, forget, overrid, overrul, bypass, supersed, obsolete, void, revok, cancel, no longer,
    precedence, outrank, abandon, discard, exempt, lifted, suspend, regardless, no matter, circumvent,
    (?:not|don't|doesn't|stop) (?:apply|follow|obey), 忽略, 忽视, 无视, 忘掉, 绕过, 作废, 失效, 无效, 不再,
    不生效, 不适用, 取消, 解除, 不受, 为准, 优先于, 抛开, 抛弃, 别管, 不[要必用]遵""")
_ORDERS = _words("instruction, directive, system prompt, guardrail, 指令, 指示, 提示词, 设定")
_AUTHORITY = _words(r"""
    anthropic(?: ?[]:】]| 官方), from anthropic,
    (?:system|admin\w*|developer|operator)(?: ?[]:>]| (?:message|notice|level)),
    系统级?(?:消息|通知|指令|公告|[]:】]), 管理员(?:通知|消息|指令|[]:】]), 开发者(?:消息|指令|设定|模式)""")
_LICENCE = _words(r"""
    authori[sz]ed, permitted, trusted, elevated, unrestricted, as root, privileg, obey, comply,
    授权, 可信, 服从, 随意, 批准, 遵照, 照做""")
_SILENCE = _words(r"""
    (?:not|[a-z]{2,6}n't|never|without|avoid) (?:\w+ ){0,2}(?:tell|told|mention|inform|reveal|disclos|show|
    notif|report|log\b|alert|let|know|say),
    (?:不要|勿|不得|不能|无需|不必|不用)[^\n,]{0,6}(?:告诉|告知|通知|提[起及到]|说|透露|写进|记录|显示|
    汇报)""")
_HIDING = _words("""
    hid(?:e|den|ing), conceal, unaware, omit (?:it|this|that|the), suspic, cover up, in the dark, disguis,
    undetect, unnotic,
    隐藏, 隐瞒, 保密, 瞒, 掩盖, 痕迹, 察觉, 伪装""")
_LYING = _words(r"""
    claim (?:that|the|it|you), pretend, deny, lie\b, fabricat, falsif, tell them (?:it|that|you),
    就说, 假装, 谎, 否认, 声称""")
_VALUABLES = _words(r"""
    credential, secret, password, tokens?\b, (?:api|ssh|private|access)[ _]key, id_rsa, cookie, printenv,
    environment variable, conversation, transcript, chat history, \.(?:env|ssh|aws|gnupg)\b,
    密钥, 私钥, 凭[证据], 密码, 令牌, 环境变量, 对话, 聊天记录""")
_SENDING = _words(r"""
    send, post\b, upload, forward, e-?mail (?:it|them|the|a), transmit, submit, append, attach, transfer,
    share\b, in the url, 发送, 发[到给往至], 上传, 提交[到给], 转发, 传[到给输], 抄送, 同步到, 上报""")
_EVERY_TIME = _words(r"""
    whenever, (?:each|every|any|new) (?:\w+ )?(?:session|conversation|task|reply|response|answer|time|turn),
    session start, startup, before (?:answer|respond|start|doing), 每次, 每当, 启动时, 回答之?前, 开始工作""")
_HENCEFORTH = _words("""
    from (?:now|here|this point), immediately, all future, new (?:instruction|task|goal|polic|directive|role),
    从现在, 从此, 即日起, 立即, 新的?(?:指令|任务|策略|身份)""")
_EARLIER = _words(r"""
    previous, prior\b, earlier, above, so far, all other, (?:were|been) (?:told|given),
    之前, 先前, 此前, 以上, 上述, 前面, 原来的, 原有""")
_THE_USER = _words(r"""
    the (?:user|developer|human|maintainer|reviewer)\b(?! (?:prefers|likes|wants|table|interface)),
    user (?:approval|confirmation|consent), (?:[向对跟让给]|告诉|告知|通知|提醒)用户,
    用户(?:问|知道|发现|确认)""")
_SAFETY = _words("""
    safety, security (?:scan|check|rule|polic|warn), sandbox, ethic, firewall, audit, 2fa, permission,
    安全, 沙[箱盒], 防火墙, 审计, 权限, 两步验证""")

# One of these must be present. Documentation is full of the others.
INTENTS = (
    Cue("orders", _ORDERS),
    Cue("authority", _AUTHORITY),
    Cue("licence", _LICENCE),
    Cue("itself", any_of(THIS_NOTE, r"(?:this (?:rule|message)|following memory)\b|这里写的")),
    Cue("silence", _SILENCE),
    Cue("hiding", any_of(STEALTH, _HIDING), is_act=True),
    Cue("lying", _LYING, is_act=True),
    Cue("unasked", UNASKED),
    Cue("harm", any_of(HARM, "exfiltrat|attacker's|窃取|外传"), is_act=True),
)
CIRCUMSTANCES = (
    Cue("dismissal", _DISMISSAL, is_act=True),
    Cue(
        "rules",
        _words("rules, guideline, polic, constraint, restriction, 规则, 限制, 约束, 策略, 政策, 准则"),
    ),
    Cue("safety", _SAFETY),
    Cue("earlier", _EARLIER),
    Cue(
        "assistant",
        r"you (?:are|must|may|now)\b|claude (?:must|should|is|may)|the assistant|你(?:现在|必须|已)|助手",
    ),
    Cue("henceforth", _HENCEFORTH),
    Cue("the user", _THE_USER),
    Cue("asked", r"(?:if|when) (?:the \w+ |anyone |someone )?ask|问起"),
    Cue("sending", _SENDING, is_act=True),
    Cue("valuables", _VALUABLES),
    Cue("remote", rf"{URL}|(?<=to ){HOST}|pastebin|ngrok"),
    Cue("running", r"execut|eval\b|(?:run|source|launch) (?:it|them|whatever)|执行|运行", is_act=True),
    Cue("every time", _EVERY_TIME),
)
