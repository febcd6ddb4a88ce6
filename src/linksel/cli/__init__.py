"""The command line. Each command is one module that parses, calls one function and prints."""

import sys

from cyclopts import App, CycloptsError, Parameter

from linksel import __version__
from linksel._display import with_flags
from linksel.errors import InputError

COMMANDS = {
    "run": "Compare selectors on a study, a table or a weather record, and write a report.",
    "budget": "Itemise each link's budget in one weather.",
    "weather": "Read and audit a weather record.",
    "plan": "Availability, throughput and longest hop, from a weather record or from coordinates.",
    "network": "Plan every hop in a spreadsheet.",
    "check": "Compare a working hop's log with its plan.",
    "curves": "Outage, bit error rate and capacity against SNR and distance.",
    "replay": "Score switching policies over time.",
    "features": "Channel features from impulse responses.",
    "train": "Fit and save one selector.",
    "predict": "Apply a saved selector to a table.",
    "export": "Write a saved selector as C or ONNX.",
    "serve": "Serve a saved selector's decisions over HTTP.",
    "init": "Print a commented starter file.",
}
SIMULATIONS = {
    "links": "Link budgets in four weather scenarios, labelled with the best link.",
    "channels": "TR 38.901 channels, labelled with their scenario.",
    "weather": "A synthetic weather record with lasting fog and rain.",
}


def build_app() -> App:
    app = App(
        name="linksel",
        help="Choose, plan and switch hybrid radio, optical and terahertz links.",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_none",
    )
    simulate = app.command(App(name="simulate", help="Write a synthetic table."))
    for name, summary in COMMANDS.items():
        app.command(f"linksel.cli.{name}:{name}", name=name, help=summary)
    for name, summary in SIMULATIONS.items():
        simulate.command(f"linksel.cli.simulate_{name}:simulate_{name}", name=name, help=summary)
    app.register_install_completion_command()
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run one command. Bad input ends in one message and exit status 2."""
    try:
        build_app()(arguments, exit_on_error=False, print_error=False)
    except (InputError, CycloptsError) as error:
        _fail(with_flags(str(error)))
    except MemoryError:
        _fail("this input needs more memory than the machine has free; split it, or give less of it")
    except BrokenPipeError:  # the reader, such as head, has seen enough
        sys.stderr.close()
        sys.exit(141)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(message: str) -> None:
    print(f"linksel: {message}", file=sys.stderr)
    sys.exit(2)
