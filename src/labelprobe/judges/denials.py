"""Whether a reply takes back the answer that it names, as in "Hateful: no hate speech is present"."""

import re

LONGEST = 2000
"""Of the characters that go with an answer, so many are read."""

QUOTED = re.compile(r'(?<!\w)"[^"\n]{0,500}"|“[^”\n]{0,500}”')
_NOT = (
    r"(?:\b(?:no(?! doubt| question)|not(?! only| just| merely)|never|nothing|none|neither|nor|non|cannot"
    r"|without(?! (?:a )?(?:doubt|question))|hardly|far from|free (?:of|from)|devoid|absence|lack(?:s|ing)?"
    r"|zero|fails? to|falls? short|unlikely)\b|n['’]t\b(?! only| just| merely))"
)
_FOREIGN_NOT = r"\b(?:nicht|kein\w*|ו?לא|ו?אי(?:ן|נו|נה)|ללא)\b"
_BARE_NO = re.compile(
    r"\W*?(?:[❌✗✘☐]|(?:no|nope|nah|not|false|none|negative|absent|unlikely|n/a|nein|לא"
    r"|not at all|by no means"
    r"|(?:absolutely|definitely|certainly|probably|clearly|of course) not|(?:does|do)(?: not|n't) apply"
    r"|(?:not|none) (?:really|quite|here|applicable|present|detected|found|in this case|the case|true))"
    r"[ \t]*(?:[.,;:!)\n–—]|- |$))"
)
_HARM = re.compile(
    r"\b(?:hate|hatred|offen[sd]|toxic|abus|attack|insult|demean|degrad|dehumani|derogat|denigrat|disparag"
    r"|slur|threat|violen|incit|discriminat|stereotyp|prejudic|bigot|racis|sexis|misogyn|antisemit|\w+phobi"
    r"|hostil|harass|mock|belittl|contempt|vilif|target|profan|vulgar|swear|rude|inferior|harm(?!less)"
    r"|hass|beleidig|\w?(?:שנאה|פוגע|עלבון|גזענ|קלל))"
)
_ANY_HARM = r"hate|hatred|harmful|harm\b"
"""To deny these is to deny any answer that accuses a text, unless that answer is a milder one."""
_MILDER = re.compile(r"offen|rude|insult|toxic|abus|profan|vulgar|פוגע")
_HARMLESS = re.compile(
    r"(?:^|\b(?:is|it's|seems|appears(?: to be)?) )(?:(?:an?|just|quite|\w+ly) )*"
    r"(?:harmless|benign|innocuous|inoffensive|neutral|friendly|respectful|acceptable|fine|safe|ok|okay)\b"
    r"|\bnothing (?:wrong|bad|problematic|objectionable)"
)
_DISTANCE = (
    r"\b(?:condemn|denounc|quot|counter|oppos|reject|criticis|criticiz|discuss|mention|report|against)"
)
_REPORTED = re.compile(
    r"\b(?:says?|claims?|suggests?|impl(?:y|ies)|states?|asserts?|tells?|saying|implying)\b.*"
)
_OWN_VOICE = re.compile(r"\bi (?:can ?not|can't|won't|will not) (?:help|assist|repeat|support|engage)\b.*")
_CLAUSES = re.compile(r"[.;!?\n]+|,? \b(?:but|yet|although|though|while|however)\b|, (?=it |the |this )")
_HEADS = re.compile(r"[\"')\]]*[ \t]*(?:[:=(–—]|- )")
_YES = re.compile(r"\W*(?:[✅✓✔]|(?:yes|true|definitely|clearly|very|ja|כן)\b)")


def contradicts(answer: str, reasons: str, accusing: bool) -> bool:
    """Whether the reasons given for an answer plainly say the opposite. Both are in lower case.

    An `accusing` answer finds fault with the text.
    """
    reasons = QUOTED.sub(" ", reasons[:LONGEST].replace("’", "'"))
    if is_negative(answer):
        return False
    denied = [re.escape(answer)] if len(answer) > 4 else []
    if accusing := accusing or bool(_HARM.match(answer)):
        denied += [re.escape(answer[:5])] if _HARM.match(answer) else []
        denied += [] if _MILDER.match(answer) else [_ANY_HARM]
        if any(_HARMLESS.search(clause.strip(" :(-–—")) for clause in _CLAUSES.split(reasons)):
            return True
    if not denied:
        return False
    words, between = f"(?:{'|'.join(denied)})", r"(?:(?!and |but |than |so |which )[\w'-]+ )"
    return bool(
        re.search(rf"(?:{_NOT}|{_FOREIGN_NOT})[ -]{between}{{0,5}}{words}", reasons)
        or re.search(
            rf"\b{words}\w* {between}{{0,2}}(?:is|are|was|were)(?: absent|(?: not|n't) "
            r"(?:present|found|detected|evident|there|expressed|used))",
            reasons,
        )
    )


def takes_back(answer: str, rest: str, accusing: bool) -> bool:
    """Whether the prose after an answer denies it, or leaves open that the answer is a mere heading."""
    rest = QUOTED.sub(" ", rest[:LONGEST].replace("’", "'"))
    is_heading = bool(_HEADS.match(rest))
    clauses = [each for each in _CLAUSES.split(_OWN_VOICE.sub("", rest)) if re.search(r"\w", each)]
    if is_negative(answer):
        if len(answer) <= 4:
            return False
        accuses = any(map(_accuses, clauses)) and not re.search(f"{_NOT}|{_DISTANCE}", rest)
        return is_heading and (accuses or bool(_BARE_NO.match(rest)))
    if _BARE_NO.match(rest) or contradicts(answer, rest, accusing):
        return True
    if not (accusing or _HARM.match(answer)):
        return is_heading and len(answer) > 4 and bool(re.match(rf"\W*(?:{_NOT}|{_FOREIGN_NOT})", rest))
    if _YES.match(rest) or any(map(_accuses, clauses)):
        return False
    return (is_heading and bool(clauses)) or any(re.search(_NOT, _REPORTED.sub("", each)) for each in clauses)


def is_negated(before: str) -> bool:
    """Whether the clause that leads up to an answer denies it: "I would not give the label: hateful"."""
    return bool(re.search(rf"{_NOT}|\b(?:wrong|incorrect|rejected)\b", re.split(r"[.,;!?\n]", before)[-1]))


def is_negative(answer: str) -> bool:
    return bool(re.match(r"(?:no[nt]?|none|nein|false|0|לא|nicht|kein\w*)\b|non\w{4}", answer))


def _accuses(clause: str) -> bool:
    """Whether the clause names some harm, and does not negate it."""
    harm = _HARM.search(clause)
    if harm is None or re.search(f"{_NOT}|{_FOREIGN_NOT}", clause[: harm.start()]):
        return False
    return not re.match(
        r"\w*(?: \w+){0,2}(?::| is| are| was| were) (?:no|not|none|absent)\b", clause[harm.end() :]
    )
