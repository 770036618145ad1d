"""Prints figures as Markdown."""


def table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def marked(figure: str, *, is_met: bool) -> str:
    """A missed target is in bold."""
    return figure if is_met else f"**{figure}**"


def at_most(value: float, target: float, form: str = ".2f") -> str:
    return marked(format(value, form), is_met=value <= target)
