"""What the controller, the generator and the workers say to each other, as JSON lines. Standard library only.

               GeneratorPlan, Order                      WorkerPlan, Envelope
    generator <--------------------- controller --------------------------------> worker
              ---------------------> (Ansible)  <--------------------------------
               GeneratorOutput                           WorkerOutput

With workers the generator is Locust's master. The controller relays envelopes between it and them without opening
any. Inside are Locust's own messages, and ours: a Question and its Answer, a Command, and a Report.
"""

from typing import Any, Literal, TypedDict

from ...model.lines import GeneratorLine, LoadLine, Moment, RecordLine
from ...model.stages import StageData

# The fields of a `Request`.
RequestData = dict[str, Any]


class Bundle(TypedDict):
    """All that a worker needs beyond Python."""

    locust: str  # The version to run.
    boot: str  # The source of boot.py.
    code: str  # A zip archive of our modules, in base64.
    files: dict[str, str]  # The locustfile and the modules beside it, in base64 by path.


class Refused(TypedDict):
    """The generator or a worker cannot start."""

    type: Literal["refused"]
    reason: str


class Envelope(TypedDict):
    """One of Locust's messages, to or from a worker."""

    type: Literal["message"]
    worker: str
    message: str


# --- Controller and generator


class GeneratorPlan(TypedDict):
    """The first line that the generator reads."""

    stages: list[StageData]  # Empty if the locustfile has a LoadTestShape.
    locustfile: str | None
    clock_offset: float
    workers: list[str]  # Empty if the generator sends the load itself.


class ProbeOrder(TypedDict):
    type: Literal["probe"]
    request: RequestData
    timeout: float


class PlayOrder(TypedDict):
    type: Literal["play"]
    request: RequestData


class GeneratorReady(TypedDict):
    type: Literal["ready"]
    line: GeneratorLine
    bundle: Bundle | None  # If there are workers.


class ProbeFailure(TypedDict):
    # `unreachable`: no connection, and no refusal either. `broken`: a connection, and no whole answer on it.
    cause: Literal["unreachable", "refused", "certificate", "broken", "status"]
    status: int | None
    text: str


class ProbeResult(TypedDict):
    type: Literal["probed"]
    failure: ProbeFailure | None


Order = ProbeOrder | PlayOrder | Envelope
GeneratorOutput = GeneratorReady | Refused | ProbeResult | Envelope | RecordLine

# --- Controller and worker


class WorkerPlan(TypedDict):
    """The first line that a worker reads. It ends when the controller has been silent for one of the timeouts."""

    name: str
    workers: int
    files: dict[str, str]  # As in the bundle.
    locustfile: str | None  # Its path among the files.
    has_stages: bool
    timeout_before_load: float
    timeout_during_load: float


class WorkerPreparing(TypedDict):
    type: Literal["preparing"]
    reason: str


class WorkerJoined(TypedDict):
    type: Literal["joined"]
    locust: str
    open_files: int


WorkerState = WorkerPreparing | WorkerJoined | Refused
WorkerOutput = WorkerState | Envelope

# --- Master and worker

# The types under which Locust carries our messages.
QUESTION = "scalebench_question"
ANSWER = "scalebench_answer"
COMMAND = "scalebench_command"
REPORT = "scalebench_report"


class Prepare(TypedDict):
    type: Literal["prepare"]
    request: RequestData


class ReadClocks(TypedDict):
    """Answered with the monotonic clock and the time of day."""

    type: Literal["read_clocks"]


class Question(TypedDict):
    number: int
    order: ProbeOrder | Prepare | ReadClocks


class Answer(TypedDict):
    number: int  # The question's.
    value: Any


class SetClock(TypedDict):
    type: Literal["set_clock"]
    offset: float


class StartLoad(TypedDict):
    type: Literal["start"]
    at: Moment
    stages: list[StageData]


class EndLoad(TypedDict):
    type: Literal["end"]
    at: Moment


class SecondReport(TypedDict):
    type: Literal["second"]
    line: LoadLine
    statistics: dict[str, Any]  # Locust's own report.


class LateReport(TypedDict):
    """A change of the users reached the worker late."""

    type: Literal["late"]
    at: Moment
    seconds: float


class DoneReport(TypedDict):
    """Every request has ended, and every second is reported."""

    type: Literal["done"]


Command = SetClock | StartLoad | EndLoad
Report = SecondReport | LateReport | DoneReport
