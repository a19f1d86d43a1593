"""Which sizes of input to try, and the search for the smallest at which an answer is wrong."""
