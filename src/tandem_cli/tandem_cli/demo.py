"""`tandem demo`: the whole loop."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tandem.errors import TandemError
from tandem.files import check_folder
from tandem_cli import options, output

if TYPE_CHECKING:
    from tandem.advice import AdviceSet, Evidence
    from tandem_sim import Game


def command(
    game: Annotated[str, typer.Option(metavar="GAME", help="fetch, deliver, pursuit, or a game file.")] = "fetch",
    headless: Annotated[bool, typer.Option("--headless", help="Open no window, even with a display.")] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the attempts, advice and report.")] = Path(
        "tandem-demo"
    ),
    seed: options.Seed = 0,
    scenes: Annotated[int, typer.Option(min=1, help="Fresh scenes on which success is measured.")] = 200,
    as_json: options.Json = False,
) -> None:
    """Record attempts, learn and refine advice, report on it, then play it live over ROS 2 in PyBullet."""
    from tandem_ros.availability import require_ros

    require_ros()
    from tandem.advice import summary, write_advice
    from tandem.attempts import write_attempts
    from tandem.report.advice import write_report
    from tandem_sim import load_game
    from tandem_sim.experiment.protocol import stages

    loaded, advice_file, report = load_game(game), out / "advice.yaml", out / "report.html"
    check_folder(out)
    rounds = loaded.settings.rounds
    output.remark(f"A simulated operator plays {loaded.name}: alone at first, then with the advice learned so far.")
    with output.progress("Playing, learning and refining", sum(rounds)) as advance:
        for stage in stages(loaded, seed, rounds, played=advance):
            write_attempts(out / "attempts.csv", stage.attempts)
            write_advice(advice_file, stage.advice)
    rates = {
        title: _measure(loaded, seed, scenes, advice, title)
        for title, advice in (("Operator alone", None), ("With advice", stage.advice))
    }
    write_report(report, stage.advice, stage.attempts, rates)
    lines = "\n".join(f"  {title + ':':<16}{evidence}" for title, evidence in rates.items())
    tell = output.remark if as_json else print
    tell(
        f"\n{summary(stage.advice)}\n\nOn {scenes} fresh scenes:\n{lines}\n\nAdvice: {advice_file}\nReport: {report}\n"
    )

    outcome = _play_live(loaded, seed, advice_file, out, headless)
    before, after = (evidence.rate for evidence in rates.values())
    values = {"before": before, "after": after, "live_outcome": outcome, "advice": advice_file, "report": report}
    output.result(as_json, values, f"The live attempt ended in: {outcome or 'a closed window'}.")
    if not (headless or as_json):
        _offer_controls(loaded, advice_file, out)


def _measure(game: "Game", seed: int, scenes: int, advice: "AdviceSet | None", title: str) -> "Evidence":
    from tandem.advice import Evidence
    from tandem_sim import simulate
    from tandem_sim.experiment.protocol import FRESH

    successes = 0
    with output.progress(f"Fresh scenes: {title.lower()}", scenes) as advance:
        for result in simulate(game, scenes, seed, "advice" if advice else "none", advice, first=FRESH):
            successes += result.outcome == "success"
            advance(1)
    return Evidence(scenes, successes)


def _play_live(game: "Game", seed: int, advice: Path, out: Path, headless: bool) -> str | None:
    from tandem_bringup.game_live import has_display, play_scenes
    from tandem_sim.experiment.protocol import FRESH

    output.remark("Playing one fresh scene live, in PyBullet, through the ROS graph...")
    played = play_scenes(game, [FRESH], out / "live", seed=seed, advice=advice, headless=headless)
    if not played and (headless or not has_display()):
        raise TandemError("the graph ended before the live attempt did; the nodes' messages are above")
    return played[0].outcome if played else None


def _offer_controls(game: "Game", advice: Path, out: Path) -> None:
    from tandem_bringup.game_live import has_display, play_in_person

    if not has_display():
        return
    if sys.stdin.isatty() and typer.confirm("Take the controls yourself?", default=True):
        play_in_person(game, out / "yours", advice=advice)
    else:
        print(f"To take the controls yourself: tandem play {game.name}")
