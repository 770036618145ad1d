from __future__ import annotations

from bd.api import finishing
from bd.api.finishing import VerificationJson
from bd.api.learning import Recalled, describe
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, switch
from bd.errors import Refused
from bd.views.loop import verification_lines


class Verified(VerificationJson):
    memories: list[Recalled]


@declare(
    bead_argument(required=False), switch("--fresh", help="Run every gate, even one that has passed on this content.")
)
def command(app: App, bead_id: str | None, fresh: bool) -> Verified:
    """Run the gates that a bead owes, and show what a close would doubt.

    Without an ID it takes the bead that you hold; if you hold none, it runs every gate.
    """
    result, memories = finishing.verify(app.ctx, bead_id, fresh=fresh, watch=app.watch_gate)
    report: Verified = {**result.to_json(), "memories": memories}
    app.show(verification_lines(result) + describe(memories))
    app.warn(*result.warnings)
    if failures := result.failures:
        again = f"bd verify {result.bead}" if result.bead else "bd verify"
        message = f"not verified: {', '.join(dict.fromkeys(item.name for item in failures))}"
        raise Refused(message, code="verification_failed", hint=f"Deal with each, then run `{again}` again.", **report)
    if result.bead:
        app.confirm(f"Next: {finishing.next_step(app.ctx, result)}")
    return report
