"""The recognisers that commands use unless told otherwise."""

FEEDBACK_ASR = "openai/whisper-base"
LEVELS_ASR = "openai/whisper-tiny"
