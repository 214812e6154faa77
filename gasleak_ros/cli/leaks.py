"""gasleak leaks"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, echo

from gasleak_ros.errors import InputError

if TYPE_CHECKING:
    from gasleak_ros.store.register import Register

app = Typer(
    help="Read the leak register, and act on its leaks.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

File = Annotated[Path | None, Option("--register", help="By default, the node's in the ROS home.")]
Id = Annotated[str, Argument(metavar="ID", help="Such as L-0007, or 7.")]
Note = Annotated[str, Option(help="Kept in the leak's history.")]
FORMATS = ("json", "csv", "html")
REGISTER_COLUMNS = ("state", "first_seen", "last_seen", "section", "route_m", "note")


def _open(path: Path | None) -> "Register":
    from gasleak_ros.settings import Settings, in_ros_home
    from gasleak_ros.store.register import Register

    return Register(path or in_ros_home(Settings().register_file), create=False)


@app.command("list")
def list_leaks(
    register: File = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of a table.")] = False,
) -> None:
    """Every leak, open ones first."""
    leaks = _open(register).leaks()
    if as_json:
        echo(json.dumps(leaks))
        return
    lines = [f"{'ID':8}{'STATE':16}{'LEVEL':7}{'L/MIN':7}{'LAST SEEN':22}WHERE"]
    for leak in leaks:
        position = leak["position"]
        where = (
            "{frame} ({0:.2f}, {1:.2f}, {2:.2f})".format(*position["xyz"], **position)
            if position
            else "-"
        )
        lines.append(
            f"{leak['id']:8}{leak['state']:16}{leak['level'] or '-':<7}{leak['rate_lpm'] or '-':<7}"
            f"{leak['last_seen']:22}{where} {leak['section'] or ''}".rstrip()
        )
    echo("\n".join(lines) if leaks else "The register holds no leaks.")


@app.command()
def show(leak_id: Id, register: File = None) -> None:
    """One leak with its history, as JSON."""
    echo(json.dumps(_open(register).show(leak_id), indent=2, ensure_ascii=False))


@app.command()
def acknowledge(leak_id: Id, register: File = None, note: Note = "") -> None:
    """It is known, and need not raise the alarm unless it grows."""
    echo(_open(register).act(leak_id, "acknowledge", note))


@app.command()
def dismiss(
    leak_id: Id,
    register: File = None,
    note: Note = "",
    days: Annotated[float, Option(help="How long the dismissal lasts.")] = 30,
) -> None:
    """It is a false alarm. It is raised again if it grows, or once the dismissal expires."""
    echo(_open(register).act(leak_id, "dismiss", note, days))


@app.command()
def repaired(leak_id: Id, register: File = None, note: Note = "") -> None:
    """It has been mended. It is raised again if it is seen."""
    echo(_open(register).act(leak_id, "repaired", note))


@app.command()
def export(
    register: File = None,
    out: Annotated[Path | None, Option(help="A .html, .csv or .json file.")] = None,
    form: Annotated[str | None, Option("--format", help="html, csv or json.")] = None,
) -> None:
    """The whole register as a report, a table or JSON. Without --out it is printed."""
    from gasleak_ros.report.data import FORMAT, leaks_csv
    from gasleak_ros.report.files import write_whole
    from gasleak_ros.report.page import render_page

    form = (form or (out.suffix[1:] if out else "json")).lower()
    if form not in FORMATS:
        raise InputError(f"cannot export as '{form}'; choose from {', '.join(FORMATS)}")
    opened = _open(register)
    if out and out.exists() and opened.path and out.samefile(opened.path):
        raise InputError(f"{out} is the register itself")
    if form == "html":
        text = render_page(opened)
    else:
        leaks = [leak | opened.history(leak["id"]) for leak in opened.leaks()]
        if form == "csv":
            for leak in leaks:
                notes = [event["note"] for event in leak["events"] if event["patrol"] is None]
                leak["note"] = " | ".join(filter(None, notes))
            text = leaks_csv(leaks, REGISTER_COLUMNS)
        else:
            text = json.dumps({"format": FORMAT, "leaks": leaks}, indent=2) + "\n"
    if out:
        write_whole(out, text)
    echo(f"Wrote {out}\n" if out else text, nl=False)
