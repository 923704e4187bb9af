class LabInputError(Exception):
    """The input is wrong, or PARI is not installed."""


class LabFailure(Exception):
    """A recipe found no curve, or PARI failed."""
