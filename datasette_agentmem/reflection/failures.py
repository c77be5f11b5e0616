"""The ways in which a request to the model can fail. Each is handled differently."""


class BatchFailed(Exception):
    """This batch got no usable answer. A different or smaller batch might."""


class TooLong(BatchFailed):
    """The request or its reply is too long for the model."""


class Flagged(BatchFailed):
    """The provider's moderation objects to something in the batch."""


class ReasoningTooLong(BatchFailed):
    """The model used its whole reply on reasoning. Halving the batch would not help."""


class Stopped(Exception):
    """No more requests can be made in this cycle."""
