"""Trains low-rank adapters, and saves them in the form that the package loads."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import save_file


def add_adapters(model: torch.nn.Module, modules: str, rank: int) -> None:
    """`modules` is a pattern for the layers' full names. Everything else is frozen."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=modules), model)


def merged(model: torch.nn.Module) -> torch.nn.Module:
    """Folds each adapter into its layer, so that the model saves as a plain one."""
    for name, module in list(model.named_modules()):
        if isinstance(module, LoraLayer):
            module.merge()
            model.set_submodule(name, module.get_base_layer())
    del model.peft_config
    return model


def by_length(examples: Sequence, length: Callable, size: int, rng: np.random.Generator) -> list[list]:
    order = sorted(examples, key=lambda example: length(example) * rng.uniform(0.93, 1.07))
    return [order[start : start + size] for start in rng.permutation(range(0, len(order), size))]


def fit(model: torch.nn.Module, batches: Sequence, loss_of: Callable, rate: float) -> None:
    """The model stays in evaluation mode: dropout costs time here, and a short run does not need it."""
    trained = [parameter for parameter in model.eval().parameters() if parameter.requires_grad]
    optimiser, losses, started = torch.optim.AdamW(trained, fused=True), [], time.monotonic()
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    for step, batch in enumerate(batches, 1):
        optimiser.zero_grad()
        (loss := loss_of(batch)).backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % max(1, len(batches) // 10) == 0:
            print(
                f"step {step} of {len(batches)}: loss {np.mean(losses):.4f}, {time.monotonic() - started:.0f} s",
                flush=True,
            )
            losses.clear()


def save_adapters(model: torch.nn.Module, out: Path) -> None:
    def stored(name: str) -> str:
        return name.replace("lora_A.default.weight", "down").replace("lora_B.default.weight", "up")

    save_file(
        {stored(name): value.detach().half() for name, value in model.named_parameters() if value.requires_grad}, out
    )
