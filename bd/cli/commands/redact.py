from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import exchange
from bd.cli.app import App
from bd.cli.declaring import argument, declare, switch
from bd.cli.input import long_text
from bd.cli.options import text_options
from bd.views.trust import redacted_lines

if TYPE_CHECKING:
    from bd.api.results import Redacted


@declare(
    argument("text", required=False),
    *text_options(),
    switch("--rewrite", help="Also give the shared branch a new history without it. That is a forced push."),
)
def command(app: App, text: str | None, file: str | None, stdin: bool, rewrite: bool) -> Redacted:
    """Take a leaked text out of every clone that syncs. It cannot be undone.

    Without TEXT, it takes out every secret of a well-known shape.
    """
    done = exchange.redact(app.ctx, long_text("the text", text, file, stdin=stdin), rewrite=rewrite)
    app.show(redacted_lines(done, app.ctx.sharing.branch))
    return done
