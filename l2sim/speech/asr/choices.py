"""The recognisers that commands use unless told otherwise."""

FEEDBACK_ASR = "openai/whisper-base"
LEVELS_ASR = "openai/whisper-tiny"
FETCHED_ASR = (LEVELS_ASR, FEEDBACK_ASR, "facebook/wav2vec2-base-960h")
