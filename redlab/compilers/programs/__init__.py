"""Build whole programs, and the stand-in libraries through which they reach the checker."""
