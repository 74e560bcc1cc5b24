"""What a sentence asserts, once its greetings, disclaimers and questions are taken out."""

import re

from pincite._core.language.statements import is_statement, statements

_EVIDENCE = (
    r"(?:the |these |your |my |our )?(?:(?:available|provided|retrieved|given|cited|search) )?"
    r"(?:sources?|documents?|documentation|context|evidence|records?|information|passages?|text|wiki|knowledge base"
    r"|results|excerpts?|materials?)(?: (?:provided|available|given|(?:that )?i (?:have|found)))?"
)
_NOT = r"(?: not|n't|not|'t)(?: (?:actually|really|currently|explicitly|directly|clearly))?"
_KNOWLEDGE = r"(?:\w+ ){0,2}(?:idea|information|details|mention|answer)\b"
_OPEN_POINT = r"(?:whether|if|who|what|when|where|why|how|which|anything)\b"
_TELL = r"(?:say|mention|cover|contain|specify|state|address|include|provide|answer|indicate|discuss|explain|tell)"
# These speak for the whole of their clause: "I don't know whether it was signed". "We" is often the business.
_DISCLAIMER = (
    rf"i(?: really| simply| just| honestly)? (?:do{_NOT} (?:know|have|see)|have no|lack|hope|apologi[sz]e for"
    rf"|(?:ca|can|could|did){_NOT} (?:find|answer|say|tell|confirm|verify|determine|help|locate|be|provide|give|see)"
    r"|(?:found|see|(?:can|could) find) no(?:thing)?)\b"
    rf"|(?:we )?(?:do{_NOT} know|(?:do{_NOT} have|have no) {_KNOWLEDGE}|could{_NOT} find {_KNOWLEDGE})|we hope"
    rf"|i(?:'m| am| was)(?:{_NOT} (?:\S+ )?(?:sure|certain|able|aware)| unsure| unable| uncertain| an ai\b)"
    rf"|{_EVIDENCE} (?:do|does|did){_NOT} {_TELL}|(?:none of|nothing in) {_EVIDENCE} {_TELL}"
    rf"|(?:the|this|that|it)(?: \w+){{0,2}} (?:do|does|did){_NOT} {_TELL} {_OPEN_POINT}"
    rf"|{_EVIDENCE} (?:says? nothing|(?:is|are) (?:silent|not enough|insufficient))"
    rf"|(?:there(?: is|'s| are| was) )?(?:(?:not|isn't) enough|insufficient|no) {_KNOWLEDGE}"
    r"(?! (?:was|were) (?!found|available|given|provided))"
    rf"|there (?:is|was)n't (?:enough|any) {_KNOWLEDGE}"
    rf"|(?:\w+ ){{1,4}}(?:is|are){_NOT} (?:(?:mentioned|specified|covered|stated|found|given) )?in {_EVIDENCE}\W*+$"
    rf"|(?:it is|it's|that is) (?:unclear|not clear) (?:from|{_OPEN_POINT})|not sure"
    r"|(?:this|that) is not (?:\w+ ){1,3}advice"
    r"|ich weiß (?:es |das )?(?:leider )?nicht|je ne sais pas|no lo sé|no sé|non lo so|não sei|(?:я )?не знаю"
    r"|我不知道|我不确定|我无法"
)
_GET_IN_TOUCH = r"(?:ask|reach|contact|get in touch|let (?:me|us)|follow up|write|tell me|share)"
_OFFER = (
    r"(?:(?:i|we)(?:'m| am|'d be| would be| will be|'ll be) )?(?:happy|glad|here) to|glad (?:i|you)"
    r"|(?:i'?ll|i will|i can|let me) (?:also )?(?:help|check|explain|look|try|summari[sz]e|clarify|search|walk|break)"
    rf"|(?:please |just )?(?:let (?:me|us) know|(?:feel free|do{_NOT} hesitate) to {_GET_IN_TOUCH})"
    r"|(?:please )?(?:contact|consult|reach out to) (?:\w+ ){1,4}(?:if you have|for (?:more|further))"
    r"|(?:if|should) you (?:have|need) (?:\w+ ){0,3}(?:questions?|help|information|details|anything|more|assistance)"
    r"|if (?:you(?:'d| would)? (?:like|want)(?=,| to know| more| me)|there(?:'s| is) anything)"
    r"|hope (?:this|that|it) |thanks? (?:you )?(?:\w+ ){0,2}for|(?:i'm )?sorry (?:for|about|to hear)"
    r"|you(?: asked|(?:'re| are| were) asking) |here(?:'s| is| are) (?:an?|the) (?:\w+ )?(?:summary|overview) of"
    r"|ich hoffe|j'espère|espero que|spero (?:che|di)|надеюсь|希望(?:这|对|能|以上)|(?:vielen dank|danke) für"
    r"|merci (?:pour|de)|gracias por|grazie per|obrigad[oa] p|спасибо за|(?:谢谢|感谢)[你您]"
)
_GREETING = (
    r"hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day)|thanks|thank you|(?:best |kind |warm )?regards"
    r"|sincerely|cheers|hallo|guten (?:tag|morgen)|bonjour|hola|ciao|olá|привет|здравствуйте"
)
_PLEASANTRY = (
    rf"(?:{_GREETING})(?: \w+)?|tl;dr|n/a|have a (?:\w+ ){{1,2}}(?:day|evening|weekend|one)|take care"
    r"|in (?:short|summary|brief|conclusion|other words)|to (?:sum up|summari[sz]e|answer your question)"
    rf"|here(?:'s| is| are) what (?:i|the \w+) \w+|(?:according to|based on|from) {_EVIDENCE}"
    r"|danke|ja|nein|leider|gerne?|natürlich|das hilft(?: \w+)?|merci|oui|non|bien sûr|gracias|sí|claro|grazie"
    r"|спасибо|да|нет|конечно|это поможет|你好|您好|谢谢|抱歉|是的|好的|当然|こんにちは|ありがとうございます"
    r"|はい|いいえ|[わ分]かりません|안녕하세요|감사합니다|모르겠습니다"
)
# A clause with no other words than these is about the conversation.
_SMALL_TALK = frozenset(
    re.findall(
        r"\S+",
        "i i'm i've i'll i'd me my you you're your it it's that that's this here here's there what what's a an the "
        "am is are be do don't can could have got get to of for with so very much many all any anything again now "
        "just and not no yes yep nope sure thing certainly course absolutely definitely okay ok alright well indeed "
        "correct right exactly please ask asking thanks thank lot sorry afraid apologies apologize apologise "
        "unfortunately honestly welcome back problem worries idea unknown dunno know knows great good excellent "
        "interesting nice wonderful question questions news luck best wishes bye goodbye meet hear see understand "
        "understood help helps helped helpful hope hopefully happy glad pleasure assistant assist appreciate patience "
        "answer summary details overview short quick brief version found find more else beyond enjoy day today oh hmm"
        " hello hi from sadly one moment clear",
    )
)

_DISCLAIMER_OR_OFFER = re.compile(
    rf"\W*+(?:(?:and|so|sorry|sadly|unfortunately|honestly|i'm afraid) )?(?:{_DISCLAIMER}|{_OFFER})", re.IGNORECASE
)
_IS_PLEASANTRY = re.compile(rf"\W*+(?:{_PLEASANTRY})\W*+", re.IGNORECASE)
_SALUTATION = re.compile(rf"\W*+(?i:{_GREETING})(?: there)?,?(?: (?:[Tt]he )?[A-Z]\w*+\.?){{1,3}}\W*+")
_TOPIC = re.compile(r"\W*+(?:as for|as to|regarding|about|for|apart from|other than|based on|from)\b", re.IGNORECASE)
_TURN = re.compile(
    r"(?<!TL)[;；—]|\s–\s|\b(?:but|however|although|though|because|aber|mais|pero)\b|但是", re.IGNORECASE
)
_PAUSE = re.compile(r"(?<=[,:!，、：])(?![0-9])")
_QUESTION = re.compile(r"[?？؟][^\w.]*+$")
_ASKS = re.compile(
    r"(?:^|[,;:—])\W*+(?:is|are|was|were|do|does|did|can|could|would|will|should|shall|may|ha(?:ve|s)|wh\w++|how)"
    r"(?:n't)?\b",
    re.IGNORECASE,
)
_TELLS = re.compile(
    r"\b(?:(?:happy|glad) to (?:say|report|confirm|announce|tell you|inform you|let you know)"
    r"|(?:hope|did) you (?:know|reali[sz]e)|(?:are|were) you aware)(?: that)? ",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(r"\b(?:whether|if|that)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]++(?:'\w++)?")


def asserted(sentence: str) -> str:
    """Return the sentence without its pleasantries and disclaimers. Empty if it asserts nothing."""
    sentence = sentence.replace("’", "'")
    if _QUESTION.search(sentence[-20:]) or _SALUTATION.fullmatch(sentence):
        return ""
    return "; ".join(part for part in map(_without_filler, _TURN.split(sentence)) if _WORD.search(part))


def implied(sentence: str) -> str:
    """Return what a question or a disclaimer states in passing: "It was backdated, wasn't it?"."""
    sentence = sentence.replace("’", "'")
    if told := _TELLS.search(sentence) or re.search(r"\bknow why ", sentence):
        return statements(sentence[told.end() :])
    if not _QUESTION.search(sentence[-20:]):
        return ""
    asks = _ASKS.search(sentence)
    return statements(sentence[: asks.start() if asks else max(0, *map(sentence.rfind, ",;:—"))])


def _without_filler(part: str) -> str:
    kept: list[str] = []
    clauses = _PAUSE.split(part)
    for position, clause in enumerate(clauses):
        if _DISCLAIMER_OR_OFFER.match(clause):
            # What follows a disclaimer or an offer mostly goes on with it, and what stands before it names its topic.
            rest = "".join([clause.partition(" and ")[2], *clauses[position + 1 :]])
            before = [own for own in kept if not _TOPIC.match(own) or is_statement(own)]
            after = "" if _SUPPOSES.search(clause.partition(" and ")[0]) else statements(rest)
            return "".join(
                [*before, "" if _is_small_talk(after) or _DISCLAIMER_OR_OFFER.match(after) else after]
            ).strip()
        if not _is_small_talk(clause):
            kept.append(clause)
    return "".join(kept).strip()


def _is_small_talk(clause: str) -> bool:
    only_small_talk = all(word[0].lower() in _SMALL_TALK for word in _WORD.finditer(clause))
    return only_small_talk or bool(_IS_PLEASANTRY.fullmatch(clause))
