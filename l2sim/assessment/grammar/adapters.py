"""Small trained changes to a public model: low-rank adapters."""

from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file

DATA = Path(__file__).parent.parent / "data"


def _adapted(down: torch.Tensor, up: torch.Tensor, _: object, inputs: tuple, output: torch.Tensor) -> torch.Tensor:
    return output + inputs[0] @ down.T @ up.T


@torch.no_grad()
def attach_adapters(model: torch.nn.Module, path: Path) -> None:
    """`NAME.down` and `NAME.up` add their product to a layer; any other tensor replaces its namesake.

    They run beside the layer, because changing its weights would copy them out of the file that they are mapped from.
    """
    tensors = {name: tensor.to(next(model.parameters())) for name, tensor in load_file(path).items()}
    for name, tensor in tensors.items():
        module, _, part = name.rpartition(".")
        if part == "down":
            model.get_submodule(module).register_forward_hook(partial(_adapted, tensor, tensors[f"{module}.up"]))
        elif part != "up":
            model.get_parameter(name).copy_(tensor)
