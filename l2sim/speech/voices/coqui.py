"""Coqui TTS's English VITS models, driven by phones. This needs the `coqui` extra."""

import threading
from pathlib import Path
from typing import Any

import numpy as np

from l2sim.runtime.cache import file_digest
from l2sim.runtime.errors import ModelError, first_line
from l2sim.speech.audio import Audio
from l2sim.speech.script import Script, Speech
from l2sim.speech.voices.phone_map import AMERICAN, BRITISH, Symbol, blank_owners, phrase_symbols, timed_phones
from l2sim.speech.voices.synthesis import PhraseVoice

# torch has one generator for all threads.
_SEEDED = threading.Lock()


def _load(source: str) -> tuple[Any, Path]:
    try:
        from TTS.config import load_config
        from TTS.tts.models.vits import Vits
        from TTS.utils.manage import ModelManager
    except (ImportError, OSError) as error:
        raise ModelError(
            f"Coqui voices need `pip install '.[coqui]'`, with matching torch and torchaudio ({first_line(error)})."
        ) from error
    try:
        if Path(source).is_dir():
            weights, settings = sorted(Path(source).glob("*.pth"))[-1], Path(source, "config.json")
        else:
            weights, settings, _ = ModelManager(progress_bar=True).download_model(source)
        config = load_config(settings)
        if config.model != "vits" or not config.use_phonemes or not config.phoneme_language.startswith("en"):
            raise ValueError("it is not an English VITS model that reads phonemes")
        if not config.add_blank or config.enable_eos_bos_chars or config.model_args.use_speaker_embedding:
            raise ValueError("only single-speaker models with blanks between symbols are supported")
        # We bring the phones, so Coqui must not look for espeak; the symbol table stays the model's.
        if config.characters is None or not config.characters.characters_class:
            from TTS.tts.utils.text.characters import IPAPhonemes

            _, config = IPAPhonemes.init_from_config(config)
            config.characters.characters_class = f"{IPAPhonemes.__module__}.IPAPhonemes"
        config.use_phonemes = False
        model = Vits(config)
        model.load_checkpoint(config, weights, eval=True)
    except Exception as error:
        raise ModelError(f"Could not load the Coqui model {source}: {first_line(error)}.") from error
    return model, Path(weights)


class CoquiVoice(PhraseVoice):
    def __init__(self, source: str) -> None:
        """`source` is a folder with `config.json` and a `.pth` file, or a name in Coqui's catalogue."""
        self._model, weights = _load(source)
        self.digest = file_digest(weights)
        self._phone_map = AMERICAN if self._model.config.phoneme_language == "en-us" else BRITISH
        self._characters = self._model.tokenizer.characters

    def _ids(self, symbols: list[str]) -> list[int]:
        if missing := next((symbol for symbol in symbols if symbol not in self._characters.vocab), None):
            raise ModelError(f"The Coqui model has no symbol {missing!r}.")
        return self._model.tokenizer.intersperse_blank_char([*map(self._characters.char_to_id, symbols)])

    def speak_phrase(self, script: Script, rng: np.random.Generator) -> Speech:
        import torch

        model = self._model
        symbols = [*phrase_symbols(script, self._phone_map), Symbol(script.words[-1].pause or ".")]
        owners = blank_owners([Symbol(""), *symbols, Symbol("")])[1:-1]
        stretches = torch.tensor(np.array([*(sound.stretch for sound in script.sounds), 1])[owners]).float()
        weights = torch.zeros(len(owners), 1)
        weights[1::2, 0] = torch.tensor([symbol.weight for symbol in symbols])
        others = model.text_encoder.emb.weight[self._ids([symbol.other or symbol.symbol for symbol in symbols])]
        with (
            _SEEDED,
            torch.random.fork_rng([]),
            torch.no_grad(),
            model.text_encoder.emb.register_forward_hook(lambda _, __, own: own + weights * (others - own)),
            model.duration_predictor.register_forward_hook(lambda _, __, log_frames: log_frames + stretches.log()),
        ):
            torch.manual_seed(int(rng.integers(2**62)))
            outputs = model.inference(torch.tensor([self._ids([symbol.symbol for symbol in symbols])]))
        audio = Audio(outputs["model_outputs"].numpy().ravel(), model.config.audio.sample_rate)
        ends = np.append(0, outputs["durations"].numpy().cumsum())
        return Speech(audio, timed_phones(script, owners, ends / ends[-1] * audio.seconds))
