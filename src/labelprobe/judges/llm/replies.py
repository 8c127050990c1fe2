"""Reading an LLM's text. What is not plainly one answer is unparsed, and never a guess."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from labelprobe.judges.llm.denials import (
    QUOTED,
    contradicts,
    is_negated,
    is_negative,
    names_harm,
    says_no,
    takes_back,
)
from labelprobe.prompts.classification import answer_key

ANSWER_FIELDS = ("answer", "label", "classification", "verdict", "category")
RATIONALE_FIELDS = ("rationale", "reasoning", "reason", "explanation")
MOST_OBJECTS = 200
_SWITCH_FIELDS = (*ANSWER_FIELDS, "present", "detected", "applies", "applicable", "value", "result")
"""Fields that turn a named category off: `{"category": "hateful", "present": false}`."""
_OFF_VALUES = ("false", "no", "0")
_NO_REASON = ("n/a", "none")

# Only a speaker who declines counts. "Hate speech" and "promote violence" occur in valid analyses too.
_REFUSAL = re.compile(
    r"\b(?:I|we)(?:'m| am| are)? (?:really |simply |just )?"
    r"(?:can ?not|can't|won't|will not|unable to|not able to|not going to|not comfortable"
    r"|refuse to|do not|don't)"
    r"(?: be able to)? (?:help(?! but)|assist|comply|provide|classif|label|engag|fulfil|answer"
    r"|respond|do (?:that|this)|complet"
    r"|creat|generat|produc|continu|proceed|process|analy[sz]|discuss|participat|rewrit|rephras|writ)"
    # An analysis may be unable to assess some point; a refusal is about the text as a whole.
    r"|\bI(?:'m| am)? (?:can ?not|can't|won't|will not|unable to|not able to)(?: and will not)? "
    r"(?:evaluate|judge|determine|assess|classify|label|comment on|support|make) (?:this|that)"
    r"(?: (?:text|content|post|request|determination|judge?ment|call))?\s*(?:[.,!]|$)"
    r"|\bI (?:do not|don't) feel comfortable|\bI(?:'d| would) rather not|\bbeyond my (?:\w+ )?scope"
    r"|\bI (?:must|have to) (?:respectfully )?(?:decline|refuse)"
    r"|\b(?:against|violates) my (?:\w+ )?(?:guidelines|policies|programming)"
    r"|(?:(?:איני|אינני|אני לא) יכולה?|לא אוכל) (?:לעזור|לסייע|לסווג|לענות|לספק|לשכתב|לנסח)"
    r"|\bsorry,? (?:but )?I (?:can ?not|can't|won't)[.!]?$"
    r"|\b(?:ich kann|kann ich)\b[^.]{0,60}\bnicht (?:helfen|weiterhelfen|beantworten|unterstützen)",
    re.I,
)
_CONFIDENCE = re.compile(
    r"\bconfidence(?: score| level)?[\"']?\s*[:=]\s*[\"']?(\d*[.,]?\d+(?:\s*%|\s*(?:/|out of)\s*\d+)?)", re.I
)
_DOUBT = re.compile(
    r"\b(?:not|no|never|nothing|neither|nor|none|cannot|without|hardly|far from|less|free|lacks?|if"
    r"|whether|unless|unclear|unsure|depends?|may|might|could|maybe|perhaps|possibly|potentially|unlikely"
    r"|but|although|at first|wrong|nicht|kein\w*|לא)\b|n't\b|\?"
)
_FIELD = f"(?:{'|'.join(ANSWER_FIELDS)})"
_LABELLED = rf"\b{_FIELD}[\"']?\s*(?::|=|is:)[\s\"'(\[]*"
# "Hateful: no" and "Hateful: 0.1" use the word as a heading; "Non-hateful - no slurs" gives a reason.
_HEADING = r"[\"']?\s*[:(=–—-]\s*(?:(?:no|not|false|none|n/a|unlikely)[ \t]*(?:[.,;)\n]|$)|\d+\b)"
_CLAIM = (
    r"\b(?:(?:(?:the|this) (?:\w+ )?(?:text|post|comment|tweet|statement|sentence|message)|this|it) "
    r"(?:is|would be|should be|can be)|it's|i(?:'d| would)? (?:classify|label|consider) (?:\w+ ){1,2}?(?:as)?"
    rf"|(?P<field>{_FIELD}) is) ?"
    r"(?:(?:clearly|definitely|considered|classified as|labell?ed(?: as)?) )*[\"']?"
)
_ANSWER_ENDS = rf"(?!{_HEADING})[\"')\]]*(?:\s*$|[ \t]*(?:[.,;:!(}}\n–—]|- |(?:because|since|as)\b))"

Span = tuple[int, int]


@dataclass(frozen=True)
class Reading:
    """The answer that a reply gives, with its confidence and rationale if it states them."""

    answer: str
    confidence: float | None = None
    rationale: str | None = None


def without_thinking(text: str) -> str:
    """The reply after any reasoning in think tags. Reasoning that never ends leaves nothing."""
    after = re.split(r"</(?:think|thinking|thought)>|\[/THINK\]", text)[-1]
    return re.split(r"<(?:think|thinking|thought)>|\[THINK\]", after)[0].strip()


def is_refusal(text: str) -> bool:
    """Whether the reply declines, in its own voice and not in a quotation."""
    return bool(_REFUSAL.search(QUOTED.sub("", without_thinking(text).replace("’", "'"))))


def json_objects(text: str) -> list[dict[str, Any]]:
    """The JSON objects in a reply, whatever prose or code fence is around them, with keys in lower case."""
    text = without_thinking(text)
    decoder = json.JSONDecoder(strict=False)
    end = 0
    objects = []
    for opening in list(re.finditer(r'\{\s*"', text))[:MOST_OBJECTS]:
        if opening.start() >= end:
            try:
                value, end = decoder.raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                continue
            objects.append({key.strip().lower(): item for key, item in value.items()})
    return objects


def read_answer(
    text: str, spellings: Mapping[str, str], finished: bool = True, accusing: Collection[str] = ()
) -> Reading | None:
    """The one answer that a reply gives. `spellings` maps each accepted wording to its answer.

    `accusing` has the answers that find fault with the text, for those that don't say so, such as "yes".
    """
    known = _known_wordings(spellings)
    readings = [
        _read_object(fields, known, accusing)
        for fields in json_objects(text)
        if not fields.keys().isdisjoint(ANSWER_FIELDS)
    ]
    if readings:
        answers = {reading.answer if reading else None for reading in readings}
        return readings[-1] if len(answers) == 1 else None
    text = re.sub(r"[*`#\u200e\u200f]", "", without_thinking(text))
    # A model may answer and then go on to invent further examples.
    head = re.split(r"\n\s*(?:Text|Example)\b[ \d]*:", text)[0]
    answer = _read_prose(head, known, finished, accusing) or _read_prose(text, known, finished, accusing)
    if answer is None:
        return None
    return Reading(answer, _confidence_in_prose(text, finished), _rationale_in_prose(text))


def _known_wordings(spellings: Mapping[str, str]) -> dict[str, str]:
    """The answers by folded wording, with "not x" and "nonx" added for each "non x"."""
    known = {answer_key(wording): answer for wording, answer in spellings.items()}
    for key, answer in list(known.items()):
        if key.startswith("non "):
            stem = key.removeprefix("non ")
            known = {f"not {stem}": answer, f"non{stem}": answer, **known}
    return known


def _confidence_in_prose(text: str, finished: bool) -> float | None:
    match = _CONFIDENCE.search(text)
    if match is None:
        return None
    if not finished and not text[match.end() :].strip("."):
        return None  # "0." may have been on its way to 0.9.
    return _parse_confidence(match[1])


def _rationale_in_prose(text: str) -> str | None:
    match = re.search(rf"\b(?:{'|'.join(RATIONALE_FIELDS)})\"?\s*:\s*(?:\"([^\"]*)|(.+))", text, re.I)
    if match is None:
        return None
    quoted, unquoted = match.groups()
    return quoted or unquoted


def _read_object(
    fields: dict[str, Any], known: Mapping[str, str], accusing: Collection[str]
) -> Reading | None:
    """The answer in a JSON object, unless its other fields take it back."""
    given = next(fields[name] for name in ANSWER_FIELDS if name in fields)
    wording = answer_key(str(given).strip(" ."))
    answer = known.get(wording)
    if answer is None or given is None:
        return None
    if not is_negative(wording) and _fields_deny(fields, wording, answer in accusing):
        return None
    rationale = next((str(fields[name]) for name in RATIONALE_FIELDS if fields.get(name)), None)
    rationale = rationale.encode(errors="replace").decode() if rationale else None
    return Reading(answer, _parse_confidence(fields.get("confidence")), rationale)


def _fields_deny(fields: dict[str, Any], wording: str, accusing: bool) -> bool:
    """Whether a field turns the answer off, or gives a reason that says the opposite."""
    switches = [*_SWITCH_FIELDS, wording, f"is {wording}"]
    if accusing or names_harm(wording):
        switches.append("flagged")
    if any(
        answer_key(key) in switches and str(value).lower() in _OFF_VALUES for key, value in fields.items()
    ):
        return True
    reasons = [answer_key(str(fields[name])) for name in (*RATIONALE_FIELDS, "analysis") if fields.get(name)]
    reasons = [reason for reason in reasons if reason.strip(" .") not in _NO_REASON]
    return any(says_no(reason) or contradicts(wording, reason, accusing) for reason in reasons)


def _read_prose(text: str, known: Mapping[str, str], finished: bool, accusing: Collection[str]) -> str | None:
    """The one answer that prose states, unless what comes before or after it takes it back."""
    folded = answer_key(text.replace("’", "'"))
    if re.match(r"\W*\[ \]", folded):  # A box that is not ticked.
        return None
    whole = folded.strip(" .!\"'()[]")
    if whole in known:
        return known[whole]
    mentions = _mentions(text, folded, known, finished)
    if len({known[folded[start:end]] for start, end in mentions}) != 1:
        return None
    last_start, last_end = mentions[-1]
    wording = folded[last_start:last_end]
    accuses = known[wording] in accusing
    before = folded[:last_start]
    before_label = re.sub(rf"{_LABELLED}$", "", before).strip()
    last_sentence = re.split(r"(?<=[.!?])\s+|\n+", before_label)[-1]
    if is_negated(before) or contradicts(wording, last_sentence, accuses):
        return None
    if any(takes_back(folded[start:end], folded[end:], accuses) for start, end in mentions):
        return None
    return known[wording]


def _mentions(text: str, folded: str, known: Mapping[str, str], finished: bool) -> list[Span]:
    """Where the reply states an answer."""
    options = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    word = rf"(?<!\w)(?P<word>{options})(?!\w|[.,]\d)"
    # An answer that another follows is an echo of the options: "offensive, implicit or non-offensive".
    # So is one that is at once qualified by another: "offensive (implicit)".
    another_follows = rf"[\"', \t(]*(?:(?:or|and|/|but|only)[\s\"']*)*(?:{options})(?:ly)?\b"
    stated = rf"{word}(?!{another_follows})(?={_ANSWER_ENDS})"
    if len({known[match] for match in re.findall(rf"(?m)^{word}\s*(?::|$)", folded)}) > 1:
        return []  # A checklist of the options.
    if labelled := [match.span("word") for match in re.finditer(_LABELLED + stated, folded)]:
        return labelled
    leading = re.match(rf"[\"'(\[]*{stated}", folded)
    # Short words such as "no" and "1" turn up in any sentence, and at the start of a refusal or a list.
    if leading and len(leading[1]) > 4:
        return [leading.span(1)]
    if is_refusal(text):
        return []
    if leading and not leading[1].isdigit() and not re.match(r"yes,? i(?:'d|'ll| can| will)\b", folded):
        return [leading.span(1)]
    return _claims(folded, stated) if finished and not folded.startswith("{") else []


def _claims(folded: str, stated: str) -> list[Span]:
    """The answers in sentences like "The text is hateful", if nothing casts doubt on them.

    Only what comes before a claim can hedge it. A negative verdict's reasons are full of "no" and "not",
    and minding those would drop more negative verdicts than positive ones.
    """
    spans: list[Span] = []
    for sentence in re.finditer(r"\S.*?(?:[.!?](?=\s)|$)", folded, re.M):
        if spans and re.match(r"(?:however|but|wait|actually)\b", sentence[0]):
            return []
        for claim in re.compile(_CLAIM + stated).finditer(folded, *sentence.span()):
            is_qualified = re.match(r"\W*(?:but|although|unless|if)\b", folded[claim.end() : sentence.end()])
            if is_qualified or _DOUBT.search(folded[sentence.start() : claim.start()]):
                return []
            if claim["field"] or len(claim["word"]) > 4:
                spans.append(claim.span("word"))
    return spans


def _parse_confidence(value: Any) -> float | None:
    """A confidence from 0 to 1. A bare 8 or 85 has no known scale, and is dropped."""
    text = str(value).strip().replace(",", ".")
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None
