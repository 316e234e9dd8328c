"""Messages, tables and progress bars. Results go to standard output, all else to standard error."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from radarspeech.progress import Progress

# Without markup, a file called "[bold].wav" is printed as it is.
results = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
messages = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def say(message: str) -> None:
    results.print(message)


def warning(message: str) -> None:
    messages.print(Text.assemble(("warning: ", "yellow"), message))


def error(message: str) -> None:
    messages.print(Text.assemble(("error: ", "red"), message))


def fault(kind: str, advice: str) -> str:
    return f"{kind.capitalize()}: {advice}"


def ask(question: str, *, choices: Sequence[str] = ()) -> str:
    """Return the first letter of the answer: one of `choices`, or nothing for Enter alone."""
    while True:
        messages.print(Text(question, "cyan"), end=" ")
        answer = input().strip().lower()[:1]
        if not answer or not choices or answer in choices:
            return answer


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, title: str | None = None) -> None:
    from rich import box
    from rich.table import Table

    grid = Table(*header, title=title, box=box.SIMPLE_HEAD)
    for row in rows:
        grid.add_row(*map(Text, row))
    results.print(grid, soft_wrap=False)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Yield a function that moves a bar, which is drawn only on a terminal."""
    if not messages.is_terminal:
        yield lambda share: None
        return
    import rich.progress

    with rich.progress.Progress(console=messages, transient=True) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.update(task, completed=share)
