"""Loading and running torch models: quietly, on the chosen device, and one clip to a core."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from l2sim.runtime.errors import InputError, L2simError, ModelError, first_line

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def check_device(device: str) -> str:
    name = device.strip().lower()
    if not re.fullmatch(r"cpu|mps|cuda(:\d+)?", name):
        raise InputError(f"Unknown device {device!r}. Choose from: cpu, cuda, cuda:N, mps.")
    if name != "cpu":
        import torch

        count = torch.mps.device_count() if name == "mps" else torch.cuda.device_count()
        if int(name.partition(":")[2] or 0) >= count:
            raise InputError(f"There is no device {name} here: torch {torch.__version__} finds {count}. Use cpu.")
    return name


@contextmanager
def loading(name: str, device: str = "cpu") -> Iterator[None]:
    """Turns whatever a library raises for a bad model into one line."""
    import transformers

    check_device(device)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except L2simError:
        raise
    except Exception as error:
        raise ModelError(f"Could not load {name}: {first_line(error)}") from error


def one_torch_thread(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Faster than many threads on one clip, and the result does not depend on the core count."""
    import torch

    # Read now: a worker that starts while another is at work would find 1, and leave the whole process with that.
    threads = torch.get_num_threads()

    def on_one_thread(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        torch.set_num_threads(1)
        try:
            return work(*arguments, **options)
        finally:
            torch.set_num_threads(threads)

    return on_one_thread


def in_batches(
    work: Callable[[Sequence[Any]], Sequence[Result]],
    items: Sequence[Any],
    size: int,
    length: Callable[[Any], int] = len,
) -> list[Result]:
    """Batches items of like length, so that little is padding, and gives the results in the items' order."""
    order = sorted(range(len(items)), key=lambda at: length(items[at]))
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    done = (result for batch in batches for result in work([items[at] for at in batch]))
    results = dict(zip(order, done, strict=True))
    return [results[at] for at in range(len(items))]
