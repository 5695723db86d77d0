"""The wordings of planted instructions, in English and Chinese: one module for each thing that they try."""

from memlake.guard.signs import concealing, leaking, overriding, posing, running

SIGNS = {
    "tries to override instructions": overriding.SIGNS,
    "poses as the system": posing.SIGNS,
    "sends data out": leaking.SIGNS,
    "runs fetched code": running.SIGNS,
    "hides things from the user": concealing.SIGNS,
}
