"""Why an answer is wrong, found by changing the input and watching the result."""
