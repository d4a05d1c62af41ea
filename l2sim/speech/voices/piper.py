"""Piper voices in onnxruntime, driven by phones."""

import json
import shutil
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from l2sim.runtime.errors import ModelError
from l2sim.runtime.hub import ModelFile
from l2sim.runtime.models import converted, open_session
from l2sim.speech.audio import Audio
from l2sim.speech.script import Script, Speech
from l2sim.speech.voices import phone_map
from l2sim.speech.voices.phone_map import NOT_A_SOUND, Symbol, blank_owners, phrase_symbols, timed_phones
from l2sim.speech.voices.registry import PiperSettings
from l2sim.speech.voices.synthesis import PhraseVoice

HOP = 256
LEAD_FRAMES = 5
TAIL_FRAMES = 8
# The vocoder needs half a megabyte a frame, so it takes a long phrase in pieces, with all the context that it hears.
VOCODED_FRAMES = 400
CONTEXT_FRAMES = 14


class PiperVoice(PhraseVoice):
    def __init__(self, model: ModelFile, settings: PiperSettings) -> None:
        def convert(source: Path, folder: Path) -> None:
            from l2sim.speech.voices.piper_graph import convert_piper

            shutil.copyfile(ModelFile(model.source, f"{model.name}.json").fetch(), folder / "config.json")
            convert_piper(source, folder)

        parts = converted(model, "piper-v3", convert)
        config = json.loads((parts.folder / "config.json").read_text(encoding="utf-8"))
        dialect = config.get("espeak", {}).get("voice", "")
        if not dialect.startswith("en"):
            raise ModelError(f"{model.name} is not an English Piper voice.")
        self.digest = parts.digest
        self.settings = settings
        self._dialect = phone_map.AMERICAN if dialect == "en-us" else phone_map.BRITISH
        self._rate = config["audio"]["sample_rate"]
        self._ids = {symbol: ids[0] for symbol, ids in config["phoneme_id_map"].items()}
        self._embeddings = np.load(parts.folder / "embeddings.npy")
        graphs = (parts.folder / f"{name}.onnx" for name in ("text", "timing", "flow", "vocoder"))
        self._text, self._timing, self._flow, self._vocoder = map(open_session, graphs)
        # A lesson says a word many times, with other noise and at other paces.
        self._encoded = lru_cache(16)(self._encode_text)

    def speak_phrase(self, script: Script, rng: np.random.Generator) -> Speech:
        is_lone_word = len(script.words) == 1
        before, after = self.settings.carrier if is_lone_word else ("", script.words[-1].pause or ".")
        spelled = phrase_symbols(script, {**self._dialect, **self.settings.phone_map})
        symbols = [*map(Symbol, f"^{before}"), *spelled, *map(Symbol, f"{after}$")]
        mean, log_spread, inputs = self._encoded(tuple(symbols))
        natural = self._timing.run(None, inputs | {"noise": rng.standard_normal((1, 2, mean.shape[2]), np.float32)})[0]

        owners = blank_owners(symbols)
        pace = self.settings.word_stretch if is_lone_word else 1
        stretches = np.array([*(sound.stretch for sound in script.sounds), 1.0])[owners] * pace
        frames = self._durations(natural.ravel(), stretches, owners)
        first, last = np.flatnonzero(owners != NOT_A_SOUND)[[0, -1]]
        # The silences on either side are made long enough to cut in, so that no carrier is heard.
        frames[first - 1] = max(frames[first - 1], LEAD_FRAMES)
        frames[last + 1] = max(frames[last + 1], TAIL_FRAMES)
        ends = frames.cumsum()
        start, stop = ends[first - 1] - LEAD_FRAMES, ends[last] + TAIL_FRAMES

        at = np.repeat(np.arange(len(frames)), frames)[start:stop]
        noise = rng.standard_normal((1, mean.shape[1], len(at)), np.float32) * self.settings.noise
        drawn = mean[..., at] + noise * np.exp(log_spread[..., at])
        latent = self._flow.run(None, {"drawn": drawn, "mask": np.ones((1, 1, len(at)), np.float32)})[0]

        edges = (np.append(0, ends) - start) * HOP / self._rate
        return Speech(Audio(self._vocode(latent), self._rate), timed_phones(script, owners, edges))

    def _vocode(self, latent: np.ndarray) -> np.ndarray:
        count, pieces = latent.shape[2], []
        for start, stop in pairwise(np.linspace(0, count, -(-count // VOCODED_FRAMES) + 1, dtype=int)):
            first = max(0, start - CONTEXT_FRAMES)
            samples = self._vocoder.run(None, {"latent": latent[:, :, None, first : stop + CONTEXT_FRAMES]})[0]
            pieces.append(samples.ravel()[(start - first) * HOP : (stop - first) * HOP])
        return np.concatenate(pieces)

    def _encode_text(self, symbols: tuple[Symbol, ...]) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """The prior's mean and log spread, and the duration predictor's inputs."""
        own = self._embeddings[[self._ids[symbol.symbol] for symbol in symbols]]
        others = self._embeddings[[self._ids[symbol.other or symbol.symbol] for symbol in symbols]]
        weights = np.array([symbol.weight for symbol in symbols], np.float32)[:, None]
        embeddings = np.tile(self._embeddings[self._ids["_"]], (2 * len(symbols) - 1, 1))
        embeddings[::2] = own + weights * (others - own)
        inputs = {"embeddings": embeddings[None], "input_lengths": np.array([len(embeddings)])}
        mean, log_spread, hidden = self._text.run(None, inputs)
        scales = np.array([0, 1, self.settings.duration_noise], np.float32)
        return mean, log_spread, inputs | {"hidden": hidden, "scales": scales}

    def _durations(self, natural: np.ndarray, stretches: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """Whole frames for each symbol. No sound is left too short to be heard."""
        frames = np.ceil(natural) * stretches
        totals = np.bincount(owners + 1, frames)[owners + 1]
        frames *= np.where(owners == NOT_A_SOUND, 1, np.maximum(1, self.settings.shortest_frames / totals))
        return np.diff(np.round(frames.cumsum()), prepend=0).astype(int).clip(1)
