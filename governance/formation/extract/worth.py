"""Whether one sentence is worth keeping, and as which type of memory."""

from typing import NamedTuple

import regex

from governance.formation.extract.kinds import kind_odds
from governance.formation.extract.records import Excerpt, Reason
from governance.language.words import UNSPACED

BEST_ABOVE = 0.18
KEEP_ABOVE = 0.35
SURE_ABOVE = 0.75
IMPERSONAL_PENALTY = 0.2
TYPES = {"event": "episodic", "fact": "semantic", "rule": "procedural"}
REASONS = {"chatter": Reason.CHATTER, "request": Reason.REQUEST, "general": Reason.GENERAL_KNOWLEDGE}

_ASKED_TO_REMEMBER = regex.compile(
    r"^(?:\w+, )?(?:please )?(?:(?:remember|note|keep in mind|don['’]t forget)(?: that\b|(?: this| the following)?:"
    r"|,? (?=(?:I|we|my|our)\b))"
    r"|for (?:the record|future reference)|from now on|going forward)",
    regex.IGNORECASE,
)
_STANDING_RULE = regex.compile(
    r"^(?:\w+, )?(?:please )?(?:always|never) "
    r"(?!mind|give up|been|thought|had|here|happy|\w+(?:ed|ing)\b|\w+ to\b)\w+ \S"
    r"|^(?:please )?(?:respond|reply|answer) (?:only )?(?:in|with) \S",
    regex.IGNORECASE,
)
_PREFERENCE = regex.compile(
    r"^(?:\w+, )?I (?:really |also |don['’]t |do not )?(?:like|love|prefer|hate|dislike|use) "
    r"(?!(?:it|that|this|these|those|them|you|your|how|what|the)\b)(?!.*\byour?\b)\w",
    regex.IGNORECASE,
)
_ONE_OFF = regex.compile(
    r"^(?:\w+, )?(?:please )?(?:(?:tell|show|give|teach) me|explain|let me|I (?:need|want) to know)\b"
    r"(?!.*\b(?:always|never|every|each|when|whenever|if|before|after|my|our)\b)",
    regex.IGNORECASE,
)
# The name of the person spoken to would make "Nice one, Gina!" look like a fact.
_ADDRESSEE = regex.compile(
    r"(?:(?<=^(?i:hey|hi|hello|bye|see (?:ya|you)|thanks|congrats|wow|yeah|yep|absolutely)) "
    r"|(?<=^\p{L}{1,20}|(?:^| )\p{Ll}{1,20}), )\p{Lu}\p{Ll}+(?=[.!]*$|, \p{Ll})"
)
_NAME_OR_NUMBER = regex.compile(r"\d|\p{Ll} [\"“]?\p{Lu}\p{L}")
_OFFER = regex.compile(
    r"^(?:\w+[,!] )?(?:I(?:['’]d| would|['’]m| am) (?:be )?(?:happy|glad|here) to"
    r"|I can help|as an AI|as you can see)\b",
    regex.IGNORECASE,
)
PERSONAL = regex.compile(r"\b(?:I|me|my|we|us|our)\b", regex.IGNORECASE)
# The model reads English only. Elsewhere, whatever says more than these is kept.
_PLEASANTRIES = regex.compile(
    r"\b(?:hola|buen[oa]s (?:días|tardes|noches)|(?:muchas )?gracias(?: por [\w ]{1,20})?|de nada|de acuerdo|vale"
    r"|perfecto|adiós|hasta \w+|bonjour|bonsoir|salut|merci(?: beaucoup)?(?: pour [\w' ]{1,20})?|d'accord|au revoir"
    r"|à (?:demain|bientôt)|bonne (?:journée|soirée|nuit)|très bien|muy bien|hallo|guten? \w+|alles klar|tschüss"
    r"|(?:vielen dank|danke(?: schön)?)(?: für [\w ]{1,20})?|bis (?:bald|morgen|später)|auf wiedersehen|sehr gut|ciao"
    r"|buongiorno|grazie(?: mille)?|va bene|olá|bom dia|boa \w+|(?:muito )?obrigad[oa]|até \w+|dank je(?: wel)?"
    r"|tack(?: så mycket)?|dzień dobry|dziękuję(?: bardzo)?|merhaba|teşekkür ederim|terima kasih|selamat \w+|xin chào"
    r"|cảm ơn|привет|здравствуйте|добр\w+ (?:день|утро|вечер)|(?:большое )?спасибо(?: большое)?|до свидания|хорошо"
    r"|مرحبا|السلام عليكم|شكرا(?: جزيلا)?|नमस्ते|धन्यवाद|안녕하세요|감사합니다|고마워요?|알겠습니다)\b"
    r"|[你您]好|早上好|非常感谢|谢谢[你您]?|再见|好的|明白了|没问题|こんにちは|こんばんは|おはよう|ありがとう|ございま(?:す|した)"
    r"|よろしくお願いします|[わ分]かりました|さようなら|どうも|สวัสดี|ขอบคุณ|ครับ|ค่ะ",
    regex.IGNORECASE,
)
_UNSPACED_WORD = regex.compile(rf"[{UNSPACED}]{{2}}|[^\W{UNSPACED}]+")


class Worth(NamedTuple):
    score: float
    type: str
    reason: Reason  # why it goes, if it does
    is_english: bool = True
    is_asked_for: bool = False
    is_specific: bool = False

    def is_kept(self, is_best: bool = True) -> bool:
        """What may be small talk is kept only as the best sentence of its message, unless it is very likely more."""
        if self.reason is not Reason.CHATTER:
            return self.score > KEEP_ABOVE
        if is_best:
            return self.score > BEST_ABOVE
        return self.score > (KEEP_ABOVE if self.is_specific else SURE_ABOVE)


def worth(sentence: Excerpt, lead_in: str = "") -> Worth:
    text = f"{lead_in} {sentence.text}" if lead_in else _ADDRESSEE.sub("", sentence.text)
    odds = kind_odds(text)
    if odds["foreign"] > 0.5:
        says_more = len(_UNSPACED_WORD.findall(_PLEASANTRIES.sub(" ", text))) >= 2
        return Worth(0.8 if says_more else 0.0, "semantic", Reason.CHATTER, is_english=False)

    memory_type = TYPES[max(TYPES, key=odds.__getitem__)]
    reason = REASONS[max(REASONS, key=odds.__getitem__)]
    score = sum(odds[kind] for kind in TYPES) + odds["foreign"]
    if _ONE_OFF.match(text):
        return Worth(0.0, memory_type, Reason.REQUEST)
    if sentence.source == "assistant" and _OFFER.match(text):
        return Worth(0.0, memory_type, Reason.CHATTER)
    is_specific = not sentence.is_trusted or bool(_NAME_OR_NUMBER.search(text))
    if sentence.source == "assistant":
        # Its advice and explanations can be had again, and its imperatives are not the owner's rules.
        score -= odds["rule"]
        if not sentence.speaker and not PERSONAL.search(text):
            score -= IMPERSONAL_PENALTY
        elif odds["general"] < 0.5:  # it takes part in the talk, so a remark counts as a user's would
            score += odds["general"]
        reason = Reason.GENERAL_KNOWLEDGE if odds["rule"] > 0.5 else reason
        return Worth(score, memory_type, reason, is_specific=is_specific)
    if sentence.source == "user":
        if _ASKED_TO_REMEMBER.match(text):
            return Worth(1.0, memory_type, reason, is_asked_for=True)
        if _STANDING_RULE.match(text) and odds["chatter"] < 0.8:
            return Worth(1.0, "procedural", reason)
        if _PREFERENCE.match(text):
            return Worth(1.0, "semantic", reason)
    return Worth(score + odds["general"], memory_type, reason, is_specific=is_specific)
