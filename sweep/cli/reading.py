"""Import these from sweep.cli.steps."""

from sweep.cli.steps import read
from sweep.cli.steps import reading_one_layer as options_of_one_layer

__all__ = ["options_of_one_layer", "read"]
