"""Commands that reproduce the figures of the timing model: its fit, its error and its estimates."""
