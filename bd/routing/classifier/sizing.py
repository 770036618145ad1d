"""Urgency and complexity, by rules on what the request says of its impact and its reach."""

from __future__ import annotations

from bd.routing.classifier.labels import Reading
from bd.routing.classifier.phrases import Phrases

_URGENCY = Phrases(
    calm="""no rush, no hurry, not urgent, nothing urgent, low priority, when you have time, when you get a chance,
    whenever you can, nice to have, someday, eventually, cosmetic, nit, p3, p4, sem pressa, nao e urgente, nada urgente,
    baixa prioridade, quando puder, quando der, algum dia""",
    emergency="p0, sev1, sev0, emergency, emergencia, actively exploited, been hacked, been breached, fomos invadidos",
    harm="""outage, is down, are down, went down, data loss, losing data, losing money, breach, fora do ar, caiu,
    perda de dados, perdendo dados""",
    pressing="""urgent*, asap, immediately, right now, right away, critical, blocker, hotfix, p1, sev2, high priority,
    by today, by tonight, by tomorrow, by eod, release blocking, urgencia, imediatamente, agora mesmo, critico,
    para hoje, para ontem, ate amanha, alta prioridade, o quanto antes""",
    live="""production, prod, all users, all customers, every user, everyone, nobody can, no one can, customers, site,
    producao, todos os usuarios, todos os clientes, ninguem consegue, clientes""",
)
_REACH = Phrases(
    wide="""entire, whole, across, everywhere, codebase, monolith, microservices, distributed, migrate, migration,
    rewrite, overhaul, redesign, architecture, multi tenant, end to end, all services, every service, zero downtime,
    real time, inteiro, inteira, todo o, toda a, monolito, microsservicos, distribuid*, migrar, migracao, reescrev*,
    arquitetura""",
    tricky="race, deadlock*, concurren*, intermittent*, flaky, memory leak, corrupt*, concorrencia, intermitente*",
    small="""typo*, rename, one line, one liner, tiny, trivial, small, simple, quick, label, tooltip, color, colour,
    wording, padding, bump, digitacao, renome*, pequen*, simples, cor, rotulo, uma linha""",
)
_SLIGHT = Phrases(
    slight="""typo*, misspel*, spelling, rename, one line, one liner, tiny, trivial, minor, nit, small fix, quick fix,
    small change, quick change, small tweak, little bug, small bug, tweak, off by one, label, placeholder, tooltip,
    wording, caption, color, colour, padding, margin, font, bump, broken link, dead link, wrong link, copyright,
    digitacao, renome*, pequeno ajuste, ajuste rapido, correcao rapida, rotulo, uma linha, cor""",
    grave="""crash*, hang, hangs, leak*, security, data loss, production, everywhere, every, all, system, feature,
    support, implement, build, todos, todas, sistema""",
)
_MOST_SLIGHT_WORDS = 30
_BASE = {"question": -1, "explain": -1, "document": -1, "new_project": 2, "security_audit": 1}
_BASE_BY_MODE = {"TRIAGE": -1, "DESIGN": 1, "PLAN": 1}
_LONG = 60


def urgency_of(words: list[str], reading: Reading) -> str:
    found = {name for _, name in _URGENCY.find(words)}
    if "calm" in found:
        return "low"
    # "Write the outage runbook" names harm but reports none.
    fault = reading[1] == "DEBUG" or reading[0] == "security_audit"
    if "emergency" in found and reading[0] not in ("new_feature", "document"):
        return "critical"
    if fault and len(found & {"harm", "pressing", "live"}) > 1:
        return "critical"
    return "high" if "pressing" in found or (fault and found & {"harm", "live"}) else "normal"


def is_small(words: list[str]) -> bool:
    """Whether the request says that the change is slight, and nothing in it says otherwise."""
    found = {name for phrases in (_SLIGHT, _REACH) for _, name in phrases.find(words)}
    return "slight" in found and not found & {"grave", "wide", "tricky"} and len(words) <= _MOST_SLIGHT_WORDS


def complexity_of(words: list[str], reading: Reading) -> str:
    found = [name for _, name in _REACH.find(words)]
    score = _BASE.get(reading[0], 0) + _BASE_BY_MODE.get(reading[1], 0) + (len(words) > _LONG)
    score += min(2, found.count("wide")) + 2 * ("tricky" in found and reading[1] != "RESEARCH") - ("small" in found)
    return "low" if score < 0 else "high" if score > 1 else "medium"
