"""Whisper, decoded greedily as transformers decodes it, keeping each subtoken's probability."""

from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor
from transformers.generation.logits_process import WhisperTimeStampLogitsProcessor
from transformers.models.whisper.tokenization_whisper import LANGUAGES

from l2sim.speech.asr.drafts import Draft
from l2sim.speech.asr.recognizer import Transcript
from l2sim.speech.audio import RATE, Audio

# The stock pipeline's limit for each 30 s window.
MAX_NEW_TOKENS = 256
FRAMES_A_TIMESTAMP = 2
MULTILINGUAL_VOCABULARY = 51_865
ScoredTokens = list[tuple[int, float]]


class WhisperRecognizer:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.model = WhisperForConditionalGeneration.from_pretrained(folder, dtype=torch.float32).to(device).eval()
        processor = WhisperProcessor.from_pretrained(folder)
        self._extract, self._tokenizer = processor.feature_extractor, processor.tokenizer
        self._window = self._extract.nb_max_frames
        special = self._tokenizer.get_vocab()
        self._end, self._no_timestamps = special["<|endoftext|>"], special["<|notimestamps|>"]
        self._start = [special["<|startoftranscript|>"]]
        self._languages: dict[int, str] = {}
        if self.model.config.vocab_size >= MULTILINGUAL_VOCABULARY:
            # Left to choose, Whisper takes a strong accent for another language and writes that.
            self._start += [special["<|en|>"], special["<|transcribe|>"]]
            tokens = {f"<|{code}|>": name for code, name in LANGUAGES.items()}
            self._languages = {special[token]: name for token, name in tokens.items() if token in special}
        self.model.generation_config.no_timestamps_token_id = self._no_timestamps

    @torch.inference_mode()
    def transcribe(self, audio: Audio, likely_text: str = "") -> Transcript:
        """`likely_text` only saves time: its tokens are checked many at once, and kept only where they win."""
        is_long = len(audio.samples) > self._extract.n_samples
        whole = {"truncation": False, "padding": "longest"} if is_long else {}
        features = self._extract(audio.samples, sampling_rate=RATE, return_tensors="pt", **whole).input_features
        draft = Draft(likely_text, self._tokenizer)
        written: ScoredTokens = []
        seek, first_logits = 0, None
        while seek < features.shape[-1]:
            window = features[..., seek : seek + self._window]
            padded = torch.nn.functional.pad(window, (0, self._window - window.shape[-1]))
            tokens, logits = self._decode(padded, is_long, draft, [token for token, _ in written])
            first_logits = logits if first_logits is None else first_logits
            kept, frames = self._finished_part([token for token, _ in tokens])
            written += [(token, chance) for token, chance in tokens[:kept] if token < self._end]
            seek += frames or self._window
        text = self._tokenizer.decode([token for token, _ in written]).strip()
        pieces = tuple((self._tokenizer.decode([token]), round(chance, 4)) for token, chance in written)
        if not self._languages or first_logits is None:
            return Transcript(text, pieces)
        probabilities = first_logits[list(self._languages)].softmax(0).tolist()
        chances = dict(zip(self._languages.values(), probabilities, strict=True))
        language = max(chances, key=chances.__getitem__)
        return Transcript(text, pieces, language, round(chances[language], 4), round(chances["english"], 4))

    def _finished_part(self, tokens: Sequence[int]) -> tuple[int, int]:
        """How many tokens belong to finished segments, and the frames that they cover; 0 for the whole window."""
        is_time = [token > self._no_timestamps for token in tokens]
        pairs = [at for at in range(len(tokens) - 1) if is_time[at] and is_time[at + 1]]
        if not pairs or is_time[-2:] == [False, True]:
            return len(tokens), 0
        return pairs[-1], (tokens[pairs[-1]] - self._no_timestamps - 1) * FRAMES_A_TIMESTAMP

    def _allowed(self, logits: torch.Tensor, sequence: list[int], begin: int, timestamps: bool) -> torch.Tensor:
        config = self.model.generation_config
        barred_at_first = config.begin_suppress_tokens if len(sequence) == begin else None
        barred = [*(config.suppress_tokens or ()), *(barred_at_first or ())]
        scores = logits.index_fill(0, torch.tensor(barred, dtype=torch.long, device=logits.device), -torch.inf)
        if not timestamps:
            return scores
        timestamp_rules = WhisperTimeStampLogitsProcessor(config, begin)
        return timestamp_rules(torch.tensor([sequence], device=logits.device), scores[None])[0]

    def _decode(
        self, window: torch.Tensor, timestamps: bool, draft: Draft, earlier: list[int]
    ) -> tuple[ScoredTokens, torch.Tensor]:
        """One window's tokens, and the logits that follow the start token, where the language is chosen."""
        frames, cache = self.model.model.encoder(window.to(self.model.device))[0], None
        prompt = self._start + [self._no_timestamps] * (not timestamps)
        sequence = list(prompt)
        tokens: ScoredTokens = []
        while True:
            known = sequence[-1:] if tokens else prompt
            guesses = draft.after(earlier + [token for token, _ in tokens if token < self._end])
            if cache is not None and (wrong_guesses := cache.get_seq_length() + 1 - len(sequence)):
                cache.crop(-wrong_guesses)
            read = torch.tensor([known + guesses], device=self.model.device)
            output = self.model(encoder_outputs=[frames], decoder_input_ids=read, cache=cache, use_cache=True)
            logits, cache = output.logits[0], output.cache
            if not tokens:
                first_logits = logits[0]
            for row, guess in zip(logits[len(known) - 1 :], [*guesses, None], strict=True):
                scores = self._allowed(row, sequence, len(prompt), timestamps)
                token = int(scores.argmax())
                if token == self._end:
                    return tokens, first_logits
                chance = float(scores[: self._end + 1].softmax(0)[token]) if token < self._end else 1.0
                tokens.append((token, chance))
                sequence.append(token)
                if len(tokens) == MAX_NEW_TOKENS:
                    return tokens, first_logits
                if token != guess:
                    break
