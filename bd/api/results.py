"""The types of the features' results, for front ends to name. Import it for annotations only: it loads them all."""

from bd.learning.patterns import Pattern
from bd.learning.reflecting import Document, ReflectionMetrics
from bd.routing.metrics import RoutingMetrics
from bd.routing.steps import NextStep
from bd.skills.architect.architectures import Architecture
from bd.skills.architect.backlog import NewSkillJson
from bd.skills.architect.experience import Report, Statistics
from bd.skills.architect.validation import Validation
from bd.tracker.importing import ImportReport
from bd.tracker.incoming import Incoming
from bd.tracker.redacting import Redacted
from bd.tracker.sync import SyncReport
from bd.workflow.audit import Audit

__all__ = [
    "Architecture",
    "Audit",
    "Document",
    "ImportReport",
    "Incoming",
    "NewSkillJson",
    "NextStep",
    "Pattern",
    "Redacted",
    "ReflectionMetrics",
    "Report",
    "RoutingMetrics",
    "Statistics",
    "SyncReport",
    "Validation",
]  # fmt: skip
