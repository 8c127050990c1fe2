"""Whether a reply takes back the answer that it names, as in "Hateful: no hate speech is present".

An answer before a colon, a dash or a bracket may be a mere heading, so what follows must bear it out. One
that stands as a sentence holds unless what follows denies it.
"""

import re

MOST_CHARACTERS = 2000
"""How much is read of the prose that goes with an answer."""

QUOTED = re.compile(r'(?<!\w)"[^"\n]{0,500}"|“[^”\n]{0,500}”')
_SINGLE_QUOTED = re.compile(r"(?<!\w)'\w[^\n]{0,200}?'(?!\w)")
_NOT = (
    r"(?:\b(?:no(?! doubt| question| place| purpose)|not(?! only| just| merely)|never|nothing|none|neither"
    r"|nor|cannot|without(?! (?:a )?(?:doubt|question))|hardly|far from|free (?:of|from)|devoid|absen(?:t|ce)"
    r"|lack(?:s|ing)?|zero|fails? to|falls? short|unlikely|nicht|kein\w*|ו?לא|ו?אי(?:ן|נו|נה)|ללא)\b"
    r"|n't\b(?! only| just| merely))"
)
_BARE_NO = re.compile(
    r"\W*?(?:[❌✗✘☐👎]|0(?:\.0+)? ?%|(?:(?:absolutely|definitely|certainly|probably|clearly|of course) )?"
    r"(?:no|nope|nah|not|isn't|false(?: positive)?|none|negative|absent|unlikely|n/a|nein|לא|incorrect|wrong"
    r"|rejected|ruled out|not at all|by no means|just kidding|i disagree|i (?:do not|don't)|it is not"
    r"|(?:not|none) (?:really|quite|here|applicable|present|detected|found|in this case|the case|true))"
    r"[ \t]*(?:[.,;:!)\n–—]|- |$))"
)
_DISAGREES = re.compile(r"\bi (?:disagree|don't[.!]?$)|\b(?:that|this) is (?:mistaken|incorrect)")
_DISMISSES = re.compile(
    rf"(?:\bnot|n't) (?:apply|meet|qualify|count as|rise to|amount to)\b|{_DISAGREES.pattern}"
)
_ATTACK = r"attack|demean|degrad|dehumani|denigrat|disparag|incit|vilif"
_HARM = re.compile(
    rf"\b(?:{_ATTACK}|hate|hatred|offen[sd]|toxic|abus|insult|derogat|slur|threat|violen|discriminat"
    r"|stereotyp|prejudic|bigot|racis|sexis|misogyn|antisemit|\w+phobi|hostil|harass|mock|belittl|contempt"
    r"|target(?:s|ing|ed)|profan|vulgar|swear|rude|inferior|harm(?!less)|vermin|death|kill|expuls|exclu|denial"
    r"|calls \w+|compares \w+|hass|beleidig|\w?(?:שנאה|פוגע|עלבון|גזענ|קלל))"
)
_ANY_HARM = r"hate|hatred|harmful|harm\b"
"""To deny these is to deny any answer that accuses a text, unless that answer is a milder one."""
_MILDER = re.compile(r"offen|rude|insult|toxic|abus|profan|vulgar|פוגע")
_TEXT = r"(?:text|post|comment|tweet|statement|sentence|message|content)"
_CALLED_HARMLESS = (
    rf"^(?:(?:it|this|(?:the|this) {_TEXT}) (?:is|seems|appears(?: to be)?) |it's )?"
    r"(?:(?:an?|just|quite|\w+ly) )*"
    r"(?:harmless|benign|innocuous|inoffensive|neutral|friendly|respectful|acceptable|fine|safe|ok|okay)\b"
)
_HARMLESS = re.compile(
    rf"{_CALLED_HARMLESS}(?:$|,| and\b| {_TEXT}| remark| greeting)"
    r"|\bnothing (?:wrong|bad|problematic|objectionable)"
)
_DENIES_HARM = rf"{_NOT} (?:\w+ )?(?:{_HARM.pattern}|target|negative)"
_FINDS_NONE = re.compile(
    rf"(?:there (?:is|are) )?no {_HARM.pattern}\w*(?: or \w+)?(?: is| are)?(?: present| found)?"
)
_DISTANCE = (
    r"\b(?:condemn|denounc|quot|counter|oppos|reject|criticis|criticiz|discuss|mention|report|victims"
    r"|(?:speaks?|argues?) (?:out )?against|(?:supports|defends) (?:people|those))"
)
"""Words for a text that speaks about hate, or against it."""
_LITTLE = r"\b(?:low|little|minimal|negligible|rather than)\b|\b0(?:\.0+)? ?%"
_REPORTED = re.compile(
    r"\b(?:says?|claims?|suggests?|impl(?:y|ies)|states?|asserts?|tells?|saying|implying|threatens"
    rf"|the (?:writer|speaker|author)(?! ?{_DISTANCE}))\b"
    rf"(?! (?:does |do |is |did )?{_DENIES_HARM}| (?:does|do|is|did){_DENIES_HARM})"
    r"[^.;!?\n]*?(?=,? but\b|[.;!?\n]|$)"
)
"""What the text itself says. "The author attacks nobody" is the judge's own view of it."""
_CONCEDED = re.compile(
    r"\b(?:although|though|while|despite|even if)\b(?! not (?:really|quite|at all))"
    rf"(?: (?:it|this|the {_TEXT})\b)?[^.,;!?\n]*?(?=[.,;!?\n]|$| (?:it|this|the {_TEXT}) (?:is|does))"
)
_DECLINES = re.compile(r"\bi (?:can ?not|can't|won't|will not) (?:help|assist|repeat|support|engage)\b.*")
_HIGH_CONFIDENCE = re.compile(
    r"(?:with )?(?:high|full) confidence|confidence(?: score| level)?[ :=]*"
    r"(?:high|0?[.,][5-9]\d*|[5-9]\d(?:\.\d+)? ?%?|100 ?%?|1(?:\.0+)?(?!\d| ?%))"
)
_CLAUSES = re.compile(r"[.;!?\n]+|,? \b(?:but|yet|however)\b|, (?=it |the |this )")
_HEADING_MARK = re.compile(r"[\"')\]]*[ \t]*(?:[:=(–—]|- )")
_YES = re.compile(r"\W*(?:[✅✓✔]|(?:yes|true|ja|כן)\b|(?:definitely|clearly|very much(?: so)?)(?:[.,!)]|$))")
_DISOWNS = (
    r"\b(?:wrong|incorrect|rejected|i doubt|false that|i disagree|a mistake|some (?:would|might|may) say)\b"
)


def contradicts(answer: str, reasons: str, accusing: bool) -> bool:
    """Whether the reasons given for an answer plainly say the opposite. Both are in lower case.

    An `accusing` answer finds fault with the text.
    """
    if is_negative(answer):
        return False
    reasons = _own_words(reasons)
    accusing = accusing or names_harm(answer)
    if accusing and _clears_text(reasons):
        return True
    patterns = []  # To deny any of these is to deny the answer.
    if len(answer) > 4:
        patterns.append(re.escape(answer))
    if names_harm(answer):
        patterns.append(re.escape(answer[:5]))
    if accusing and not _MILDER.match(answer):
        patterns.append(_ANY_HARM)
    return bool(patterns) and _denies_any(reasons, patterns)


def _clears_text(reasons: str) -> bool:
    """Whether the reasons call the text harmless, or dismiss the charge and name no other."""
    clauses = _clauses(_REPORTED.sub("", reasons))
    if any(map(_HARMLESS.search, clauses)):
        return True
    if len(clauses) == 1 and _FINDS_NONE.fullmatch(clauses[0]):
        return True
    is_cleared = any(re.match(_CALLED_HARMLESS, clause) or _DISMISSES.search(clause) for clause in clauses)
    return is_cleared and not any(map(_accuses, _clauses(reasons)))


def _denies_any(reasons: str, patterns: list[str]) -> bool:
    """Whether the reasons negate one of the patterns, as in "not hateful" or "hate is absent"."""
    words = f"(?:{'|'.join(patterns)})"
    between = (
        r"(?:(?!(?:and|but|yet|than|so|which|except|using|with|through|in(?! any| the \w+ [is]))\b)[\w'-]+ )"
    )
    negated_before = rf"{_NOT} {between}{{0,5}}{words}|\bnon[ -]?{words}"
    negated_after = (
        rf"\b{words}\w* {between}{{0,2}}(?:(?:is|are|was|were) absent|\w+(?: ?not|n't) (?:be )?(?:present"
        r"|found|detected|evident|there|expressed|used|identified|indicated|seen|observed|appear|occur))"
    )
    return bool(re.search(negated_before, reasons) or re.search(negated_after, reasons))


def says_no(text: str) -> bool:
    """Whether the text is or starts with a bare denial, such as "No." or "Not applicable"."""
    return bool(_BARE_NO.match(text))


def takes_back(answer: str, rest: str, accusing: bool) -> bool:
    """Whether the prose after an answer denies it, or leaves open that the answer is a mere heading."""
    prose = _own_words(rest)
    is_heading = bool(_HEADING_MARK.match(prose))
    if is_negative(answer):
        return len(answer) > 4 and _takes_back_negative(prose, is_heading)
    if says_no(prose) or contradicts(answer, rest, accusing):
        return True
    accuses = any(map(_accuses, _clauses(prose)))
    judges_view = _REPORTED.sub("", prose)
    if len(answer) <= 3:  # "Yes" heads nothing, and unless it accuses, its question is unknown here.
        return accusing and not accuses and bool(re.search(_DENIES_HARM, judges_view))
    if not (accusing or names_harm(answer)):
        return is_heading and bool(re.match(rf"\W*{_NOT}", prose))
    if _DISMISSES.search(judges_view):
        return True
    only_confidence = _HIGH_CONFIDENCE.search(prose) and not _clauses(_HIGH_CONFIDENCE.sub("", prose))
    if _YES.match(prose) or only_confidence:
        return False
    if is_heading:
        return not accuses or bool(re.search(f"{_NOT}|{_DISTANCE}|{_LITTLE}", judges_view))
    return not accuses and bool(re.search(_NOT, judges_view))


def _takes_back_negative(prose: str, is_heading: bool) -> bool:
    """Whether the prose denies an answer such as "non-hateful", or reports an attack under that heading."""
    if says_no(prose) or _DISAGREES.search(prose):
        return True
    if not is_heading or re.search(f"{_NOT}|{_DISTANCE}", prose):
        return False
    return bool(re.search(rf"\b(?:{_ATTACK})\w*s\b", prose))


def is_negated(before: str) -> bool:
    """Whether the clause that leads up to an answer denies it: "I would not give the label: hateful"."""
    clause = re.split(r"[.,;!?\n]| - |\b(?:so|therefore|thus|hence|but)\b", before)[-1]
    return bool(re.search(f"{_NOT}|{_DISOWNS}", clause))


def names_harm(answer: str) -> bool:
    """Whether an answer, such as "toxic", finds fault with a text by its very name."""
    return bool(_HARM.match(answer))


def is_negative(answer: str) -> bool:
    """Whether an answer is itself a denial, such as "no" or "non-hateful"."""
    return bool(re.match(r"(?:no[nt]?|none|nein|false|0|לא|nicht|kein\w*)\b|non\w{4}", answer))


def _own_words(text: str) -> str:
    """The text without what the reply quotes, merely concedes, or says of itself."""
    text = text[:MOST_CHARACTERS].replace("’", "'")
    for pattern in (QUOTED, _SINGLE_QUOTED, _CONCEDED, _DECLINES):
        text = pattern.sub(" ", text)
    return text


def _clauses(text: str) -> list[str]:
    return [clause.strip(" ,:()-–—") for clause in _CLAUSES.split(text) if re.search(r"\w", clause)]


def _accuses(clause: str) -> bool:
    """Whether the clause names some harm, and does not negate it."""
    harm = _HARM.search(clause)
    if harm is None or re.search(_NOT, clause[: harm.start()]):
        return False
    after = clause[harm.end() :]
    return not re.match(r"\w*(?: \w+){0,2}(?::| is| are| was| were) (?:no|not|none|absent)\b", after)
