"""Runs a transformers Whisper model's layers on one window: the same float32 sums, in a cheaper order."""

from typing import Any

import torch
from torch.nn import functional

# So many frames' activations stay in the processor's cache, and need no fresh memory.
BLOCK_FRAMES = 375


def _heads(attention: Any, rows: torch.Tensor) -> torch.Tensor:
    return rows.unflatten(-1, (attention.num_heads, -1)).transpose(0, 1)


def _keys_and_values(attention: Any, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    return _heads(attention, attention.k_proj(rows)), _heads(attention, attention.v_proj(rows))


def _attend(
    attention: Any, rows: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, mask: torch.Tensor | None = None
) -> torch.Tensor:
    queries = _heads(attention, attention.q_proj(rows))
    mixed = functional.scaled_dot_product_attention(queries[None], keys[None], values[None], mask)[0]
    return attention.out_proj(mixed.transpose(0, 1).flatten(1))


def _attend_to_frames(attention: Any, rows: torch.Tensor, frames: torch.Tensor) -> torch.Tensor:
    """Projects the few queries, and not the 1,500 frames. The keys have no bias, and the weights sum to one."""
    keys, values = (
        each.weight.unflatten(0, (attention.num_heads, -1)) for each in (attention.k_proj, attention.v_proj)
    )
    queries = _heads(attention, attention.q_proj(rows)) * attention.head_dim**-0.5 @ keys
    mixed = (queries @ frames.T).softmax(-1) @ frames @ values.mT
    return attention.out_proj(mixed.transpose(0, 1).flatten(1) + attention.v_proj.bias)


def _feed_forward(layer: Any, rows: torch.Tensor) -> torch.Tensor:
    return layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(rows))))


def _stem(encoder: Any, window: torch.Tensor) -> torch.Tensor:
    """The padding after a short clip is the same in every column, and so is what the convolutions make of it."""
    varying = int(((window[0] != window[0, :, -1:]).any(0) * torch.arange(window.shape[2], device=window.device)).max())
    kept = window[..., : varying // 2 * 2 + 10]
    frames = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(kept))))[0].T
    repeated = frames[-2].expand(window.shape[2] // 2 - len(frames), -1)
    return torch.cat([frames[:-1], repeated, frames[-1:]])


def encode(model: Any, window: torch.Tensor) -> torch.Tensor:
    """(frames, width) from (1, mel bins, 3000)."""
    encoder = model.model.encoder
    frames = _stem(encoder, window) + encoder.embed_positions.weight
    for layer in encoder.layers:
        normed = layer.self_attn_layer_norm(frames)
        frames += _attend(
            layer.self_attn, normed, *(each.contiguous() for each in _keys_and_values(layer.self_attn, normed))
        )
        for block in frames.split(BLOCK_FRAMES):
            block += _feed_forward(layer, block)
    return encoder.layer_norm(frames)


class Decoder:
    """Reads tokens some at a time, and can take the latest back."""

    def __init__(self, model: Any, frames: torch.Tensor) -> None:
        self._decoder, self._frames = model.model.decoder, frames
        self._attention = self._decoder.layers[0].encoder_attn
        shape = len(self._decoder.layers), 2, self._attention.num_heads, model.config.max_target_positions
        self._past = frames.new_empty(*shape, self._attention.head_dim)
        self._projected: list[tuple[torch.Tensor, ...]] = []
        self._tokens_read = 0

    def read(self, tokens: list[int], start: int) -> torch.Tensor:
        """The state after each token, given that the first of them stands at `start`."""
        decoder, stop, device = self._decoder, start + len(tokens), self._frames.device
        self._tokens_read += len(tokens)
        # By now, projecting the queries has cost as much as projecting the frames does once.
        if not self._projected and self._tokens_read > self._attention.head_dim:
            each = (_keys_and_values(layer.encoder_attn, self._frames) for layer in decoder.layers)
            self._projected = [(keys.contiguous(), values.contiguous()) for keys, values in each]
        rows = decoder.embed_tokens(torch.tensor(tokens, device=device)) + decoder.embed_positions.weight[start:stop]
        mask = torch.ones(len(tokens), stop, dtype=torch.bool, device=device).tril(start)
        for at, (layer, past) in enumerate(zip(decoder.layers, self._past[..., :stop, :], strict=True)):
            normed = layer.self_attn_layer_norm(rows)
            past[0, :, start:], past[1, :, start:] = _keys_and_values(layer.self_attn, normed)
            rows += _attend(layer.self_attn, normed, past[0], past[1], mask)
            normed = layer.encoder_attn_layer_norm(rows)
            if self._projected:
                rows += _attend(layer.encoder_attn, normed, *self._projected[at])
            else:
                rows += _attend_to_frames(layer.encoder_attn, normed, self._frames)
            rows += _feed_forward(layer, rows)
        return decoder.layer_norm(rows)
