"""The ways in which asking a model can fail. Each calls for a different next step."""


class BatchFailed(Exception):
    """This batch could not be judged. Another, or a smaller one, might be."""


class TooLong(BatchFailed):
    """The batch, or the answer to it, does not fit."""


class Flagged(BatchFailed):
    """The provider's moderation objects to something in the batch."""


class ThoughtTooLong(BatchFailed):
    """The model spent its reply on thinking, as it would on half of the batch."""


class Stopped(Exception):
    """Nothing more can be asked in this cycle."""
